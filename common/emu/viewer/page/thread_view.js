// The sentence on the step, the block's warps and lanes, and the chosen thread's variables.
/** @import { Block, Step } from "steps/run.js" */
/** @import { Session } from "steps/session.js" */
/** @import { Group } from "steps/threads.js" */
/** @import { Reading } from "steps/variables.js" */
import { bringIntoView, button, byId, fill, make } from "steps/dom.js";
import { bitsOf, hasBit, WARP_SIZE } from "steps/records.js";
import { nameOf } from "steps/shapes.js";
import { aftermath, groupsOf } from "steps/threads.js";
import { variablesOf } from "steps/variables.js";
import { coordinates, counted, launchText, lineText, listed, volume } from "steps/words.js";

/** @type {(group: Group) => string} */
const doingText = ({ doing, place }) => (place ? `${doing} ${lineText(place)}` : doing);

/**
 * @param {Step} step
 * @param {Block} block
 */
function barrierText(step, block) {
    const groups = bitsOf(block.warps).flatMap((warp) => groupsOf(block, warp, step));
    const waiting = groups.filter((group) => group.status === "blocked");
    const lines = [...new Set(waiting.map((group) => group.place?.line ?? 0))].sort(
        (a, b) => a - b,
    );
    const gone = groups
        .filter((group) => group.status === "finished")
        .flatMap((group) => bitsOf(group.lanes));
    const without = gone.length ? `, without ${counted(gone.length, "thread")} that finished` : "";
    return lines.length > 1
        ? `The threads wait at different barriers, on lines ${lines.join(" and ")}. The emulator lets them go on.`
        : `The barrier at ${lineText(step.place)} opens${without}.`;
}

/** @param {Step} step */
function stepText(step) {
    const { block, copy } = step;
    if (copy) {
        const bytes = `${counted(copy.end - copy.begin, "byte")} of ${nameOf(copy.array)}`;
        return `The host ${copy.isFill ? "fills" : "copies to"} ${bytes}${copy.from ? `, from ${nameOf(copy.from)}` : ""}.`;
    }
    if (!block) return "";
    if (step.kind === "barrier") return barrierText(step, block);
    const threads = listed(
        "thread",
        bitsOf(step.lanes).map((lane) => step.warp * WARP_SIZE + lane),
    );
    const file = step.place?.file.text === null ? ` of ${step.place.file.name}` : "";
    const parts = [
        `Warp ${step.warp} ran ${lineText(step.place)}${file} with ${threads}`,
        aftermath(step),
    ];
    return `${parts.filter(Boolean).join(", ")}.`;
}

/** @param {Session} session */
function showStatus({ step, notice }) {
    const block = step?.block;
    const where =
        block &&
        `launch ${block.launch.number}: ${launchText(block.launch)}, block ${coordinates(block.index, block.launch.grid)}`;
    const text = notice || (step ? stepText(step) : "No kernel ran in the recorded part.");
    const status = fill(
        byId("status", HTMLElement),
        make("b", "", text),
        " ",
        where && make("code", "", where),
    );
    status.title = status.textContent ?? "";
}

/**
 * @param {Session} session
 * @param {number} warp
 * @param {Group[]} groups
 * @param {number | undefined} line
 */
function laneRow({ step, thread: chosen }, warp, groups, line) {
    const lanes = Array.from({ length: WARP_SIZE }, (_, lane) => {
        const group = groups.find((one) => hasBit(one.lanes, lane));
        if (!group) return make("i", "lane");
        const thread = warp * WARP_SIZE + lane;
        const element = make("i", `lane ${group.status}${thread === chosen ? " chosen" : ""}`);
        element.dataset.thread = String(thread);
        element.title = `thread ${thread} ${doingText(group)}`;
        return element;
    });
    const ends = [make("span", "", `w${warp}`), make("span", "", String(line ?? ""))];
    const row = make("div", warp === step?.warp ? "warp now" : "warp", ends[0], ...lanes, ends[1]);
    row.role = "img";
    const parts = groups.map(
        (group) => `${listed("lane", bitsOf(group.lanes))}: ${doingText(group)}`,
    );
    row.ariaLabel = `Warp ${warp}, ${parts.join("; ")}`;
    return row;
}

/**
 * A warp whose lanes have parted takes a row for each line that they are at.
 * @param {Session} session
 * @param {number} warp
 * @param {Group[]} groups
 */
function warpRows(session, warp, groups) {
    const lines = [...new Set(groups.flatMap((group) => group.place?.line ?? []))].sort(
        (a, b) => a - b,
    );
    return (lines.length ? lines : [undefined]).map((line, i) => {
        const own = groups.filter(({ place }) => (place ? place.line === line : i === 0));
        return laneRow(session, warp, own, line);
    });
}

/** @param {Session} session */
function showWarps(session) {
    const { step } = session;
    const block = step?.block;
    const panel = byId("warps", HTMLElement);
    const heading = block
        ? `Warps of block ${coordinates(block.index, block.launch.grid)}`
        : "Warps";
    fill(byId("warp-heading", HTMLElement), heading, make("small", "", "line"));
    if (!step || !block) {
        fill(panel, make("p", "soft", "No block is running."));
        return;
    }
    const rows = bitsOf(block.warps).flatMap((warp) =>
        warpRows(session, warp, groupsOf(block, warp, step)),
    );
    const absent = block.steps.length - bitsOf(block.warps).length;
    fill(panel, ...rows, absent > 0 && make("p", "soft", `${absent} more not recorded`));
}

/** @param {HTMLTableCellElement} cell */
function wideRow(cell) {
    cell.colSpan = 2;
    return make("tr", "", cell);
}

/**
 * A structure's or an array's fields take a row of their own.
 * @param {Session} session
 * @param {Reading} reading
 */
function readingRows(session, { variable, fields, changedAt }) {
    const back =
        changedAt &&
        button(variable.name, () => session.go(changedAt.index, session.thread), "link");
    if (back)
        back.title = `go back to where it changed: step ${changedAt.index + 1}, ${lineText(changedAt.place)}`;
    const name = make("th", "", back ?? variable.name);
    if (fields.length === 1 && !fields[0].path) {
        const [{ value, isNew }] = fields;
        return [
            make(
                "tr",
                isNew ? "changed" : "",
                name,
                make("td", value ? "" : "soft", value ?? "no value yet"),
            ),
        ];
    }
    const parts = fields.map(({ path, value, isNew }) =>
        make("span", isNew ? "changed" : "", make("small", "", `${path} `), value ?? "–"),
    );
    return [wideRow(name), wideRow(make("td", "fields", ...parts, variable.type.isCut && "…"))];
}

/**
 * Those that the line names come first, then its function's others, and then its callers'.
 * @param {Session} session
 * @param {Reading[]} readings
 */
function variableRows(session, readings) {
    /** @type {(reading: Reading) => string} */
    const frameOf = ({ variable }) => `${variable.depth} ${variable.owner}`;
    const rest = readings.filter((reading) => !reading.isNamed);
    const frames = [...new Set(rest.map(frameOf))]
        .reverse()
        .map((frame) => rest.filter((one) => frameOf(one) === frame));
    return [readings.filter((reading) => reading.isNamed), ...frames].flatMap((group) => {
        if (!group.length) return [];
        const heading = group[0].isNamed ? "on this line" : `in ${group[0].variable.owner}()`;
        return [
            wideRow(make("th", "frame", heading)),
            ...group.flatMap((one) => readingRows(session, one)),
        ];
    });
}

/** @param {Session} session */
function showVariables(session) {
    const { step, thread, warp } = session;
    const block = step?.block;
    const [panel, input] = [byId("variables", HTMLElement), byId("thread", HTMLInputElement)];
    input.value = String(thread);
    byId("follows", HTMLInputElement).checked = session.follows;
    if (!step || !block || !hasBit(block.warps, warp)) {
        fill(panel, block && make("p", "soft", "Its warp was not recorded."));
        return;
    }
    const { launch } = block;
    input.max = String(volume(launch.block) - 1);
    const group = groupsOf(block, warp, step).find((one) => hasBit(one.lanes, thread % WARP_SIZE));
    const who = `threadIdx ${coordinates(thread, launch.block)}, lane ${thread % WARP_SIZE},`;
    const hadFocus = panel.contains(document.activeElement);
    fill(
        panel,
        make("p", "soft", `${who} ${group ? doingText(group) : ""}`),
        make("table", "", ...variableRows(session, variablesOf(session.run, block, thread, step))),
        !launch.hasNames && make("p", "soft", "Only the -G build keeps its variables."),
    );
    if (hadFocus) panel.focus({ preventScroll: true });
}

/** Measuring makes the browser lay the page out, so this comes after every view has been drawn. */
export function scrollWarps() {
    const panel = byId("warps", HTMLElement);
    const row = panel.querySelector(".now") ?? panel.querySelector(".warp:has(.chosen)");
    if (row instanceof HTMLElement) bringIntoView(panel, row);
}

/** @param {Session} session */
export function attachThreads(session) {
    const [input, follows] = [byId("thread", HTMLInputElement), byId("follows", HTMLInputElement)];
    input.addEventListener("change", () =>
        session.chooseThread(Math.max(Math.trunc(input.valueAsNumber) || 0, 0)),
    );
    follows.addEventListener("change", () => {
        session.follows = follows.checked;
        session.go(session.index);
    });
    byId("warps", HTMLElement).addEventListener("click", ({ target }) => {
        if (target instanceof HTMLElement && target.dataset.thread)
            session.chooseThread(Number(target.dataset.thread));
    });
    session.views.push(() => {
        showStatus(session);
        showWarps(session);
        showVariables(session);
    });
}
