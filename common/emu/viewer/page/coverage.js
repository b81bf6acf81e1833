// Says which part of the run the page holds, and how to ask for another.
/** @import { Run } from "steps/run.js" */
import { byId, fill, make } from "steps/dom.js";
import { counted, grouped } from "steps/words.js";

/**
 * Options, as the command that made this page takes them.
 * @param {Run} run
 * @param {Record<string, (string | number)[]>} parts
 */
export function optionsFor({ data }, parts) {
    const named = Object.entries(parts).filter(([, items]) => items.length);
    const words = named.map(([name, items]) => {
        if (!data.isMake) return items.map((item) => `--${name} ${item}`).join(" ");
        return `${name.toUpperCase()}=${items.length > 1 ? `"${items.join(" ")}"` : items[0]}`;
    });
    return words.join(" ");
}

/** @type {(items: string[]) => string[]} */
const short = (items) => items.map((item) => item.replace(/^(\d+)-\1$/, "$1"));

/**
 * The options for this page's launches, blocks and warps, from another step on.
 * @param {Run} run
 * @param {number} skip
 */
export function sameWindowFrom(run, skip) {
    const { launches, blocks, warps } = run.data.window;
    return optionsFor(run, {
        launch: short(launches),
        block: short(blocks),
        warp: short(warps),
        skip: [skip],
    });
}

/** @param {Run} run */
function partText({ data }) {
    const { launches, blocks, warps, first_step } = data.window;
    /** @type {(one: string, many: string, items: string[]) => string} */
    const some = (one, many, items) => {
        const text = short(items)
            .map((item) => (item.includes(",") ? `(${item})` : item))
            .join(" and ");
        return items.length ? `${/-| and /.test(text) ? many : one} ${text}` : `every ${one}`;
    };
    const parts = [some("block", "blocks", blocks), some("launch", "launches", launches)];
    if (warps.length) parts.unshift(some("warp", "warps", warps));
    return (
        parts.join(" of ") +
        (first_step ? `, without the first ${counted(first_step, "step")}` : "")
    );
}

/** @param {Run} run */
function summaryOf(run) {
    const { window, totals, isCut } = run.data;
    const size =
        totals &&
        `${counted(totals.launches, "launch", "launches")} with ${counted(totals.blocks, "block")}`;
    const isPart =
        window.launches.length + window.blocks.length + window.warps.length + window.first_step > 0;
    if (totals?.launches === 0) return "No kernel ran before the program ended.";
    if (!isPart && !isCut && size) return `The whole run: ${size}.`;
    const end = isCut ? `, cut off after ${grouped(run.steps.length)} steps` : "";
    const rest = size
        ? `The run has ${size}; the rest is left out.`
        : "The program was killed before its end.";
    return `Only a part: ${partText(run)}${end}. ${rest}`;
}

/** @param {Run} run */
export function showCoverage(run) {
    const { title, command, notes, window, isCut } = run.data;
    document.title = `Steps: ${title}`;
    byId("title", HTMLElement).textContent = title;
    const isOptimised = [...run.launches.values()].some((launch) => !launch.hasNames);
    const build = isOptimised
        ? [
              "This is the optimised build: its lines come in the optimiser's order, and it has no variables.",
          ]
        : [];
    byId("coverage", HTMLElement).textContent = [
        summaryOf(run),
        ...(isCut ? ["Help says how to go on."] : []),
        ...build,
        ...notes,
    ].join(" ");

    /** @type {(text: string) => HTMLElement} */
    const code = (text) => make("code", "", text);
    fill(
        byId("recorded", HTMLElement),
        make("p", "", summaryOf(run), " A cell that shows ? lies where no recorded step looked."),
        make(
            "p",
            "",
            "The page was made by ",
            code(command),
            ". To choose the part, add such as ",
            code(optionsFor(run, { launch: [2], block: ["0-3"], warp: [1] })),
            ".",
        ),
        isCut &&
            make(
                "p",
                "",
                "For the steps after these, add ",
                code(sameWindowFrom(run, window.first_step + run.indexes.length)),
                ".",
            ),
    );
}
