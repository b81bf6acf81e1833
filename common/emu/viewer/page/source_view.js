// The source, with each warp's place in it.
/** @import { SourceFile } from "steps/records.js" */
/** @import { Place, Step } from "steps/run.js" */
/** @import { Session } from "steps/session.js" */
import { bringIntoView, byId, fill, make } from "steps/dom.js";
import { placeOf } from "steps/evidence.js";
import { bitsOf } from "steps/records.js";
import { linesOf } from "steps/run.js";
import { groupsOf } from "steps/threads.js";
import { ranges } from "steps/words.js";

const SIGNS = { active: "▶", ready: "", blocked: "‖", finished: "" };
const MARGIN_PIXELS = 36;

/**
 * The chips of one file, by line.
 * @param {Step} step
 * @param {SourceFile} file
 */
function chipsOf(step, file) {
    const { block } = step;
    /** @type {Map<string, {line: number, status: keyof SIGNS, doing: string, warps: Set<number>}>} */
    const groups = new Map();
    for (const warp of bitsOf(block?.warps ?? 0)) {
        for (const { status, place, doing } of block ? groupsOf(block, warp, step) : []) {
            if (place?.file !== file) continue;
            const key = `${place.line} ${status}`;
            const group = groups.get(key) ?? { line: place.line, status, doing, warps: new Set() };
            groups.set(key, group).get(key)?.warps.add(warp);
        }
    }
    const chips = [...groups.values()].map(({ line, status, doing, warps }) => {
        const chip = make(
            "span",
            `chip ${status}`,
            `${SIGNS[status]}w${ranges([...warps]).replaceAll(" ", "")}`,
        );
        chip.title = `warp ${ranges([...warps])}: ${doing} line ${line}`;
        return { line, chip };
    });
    if (step.kind === "host" && step.place?.file === file)
        chips.push({ line: step.place.line, chip: make("span", "chip active", "▶host") });
    return chips;
}

class SourceView {
    panel = byId("source", HTMLElement);
    chooser = byId("file", HTMLSelectElement);
    /** @type {SourceFile | undefined} */ file;
    /** @type {HTMLElement[]} */ lines = [];
    /** @type {Element[]} */ added = [];
    cursor = 1;

    /** @param {Session} session */
    constructor(session) {
        this.session = session;
        this.files = session.run.data.files.filter((file) => file.text !== null);
        fill(this.chooser, ...this.files.map((file) => new Option(file.name)));
        this.chooser.addEventListener("change", () =>
            this.show(this.files[this.chooser.selectedIndex]),
        );
        this.panel.addEventListener("click", (event) => {
            const line = this.lines.findIndex((one) =>
                one.contains(/** @type {Node} */ (event.target)),
            );
            if (line >= 0 && (event.shiftKey || getSelection()?.isCollapsed))
                this.runTo(line + 1, event.shiftKey);
        });
        this.panel.addEventListener("keydown", (event) => this.onKey(event));
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (move) this.moveCursor(this.cursor + move);
        else if (event.key === "Enter") this.runTo(this.cursor, event.shiftKey);
        else return;
        event.preventDefault();
    }

    /** @param {number} line */
    moveCursor(line) {
        if (!this.lines[line - 1]) return;
        this.lines[this.cursor - 1]?.classList.remove("cursor");
        this.cursor = line;
        this.lines[line - 1].classList.add("cursor");
        bringIntoView(this.panel, this.lines[line - 1], MARGIN_PIXELS);
    }

    /**
     * Goes round the end of the run if it must.
     * @param {number} line
     * @param {boolean} goesBack
     */
    runTo(line, goesBack) {
        const { session } = this;
        /** @type {(step: Step) => boolean} */
        const isThere = ({ place }) => place?.file === this.file && place?.line === line;
        const { steps } = session.run;
        const step =
            session.find(goesBack ? -1 : 1, isThere) ??
            (goesBack ? steps.findLast(isThere) : steps.find(isThere));
        if (step) session.go(step.index);
        else byId("status", HTMLElement).textContent = `No recorded step runs line ${line}.`;
    }

    /** @param {SourceFile} file */
    open(file) {
        const run = new Set(
            this.session.run.steps.map(({ place }) => place?.file === file && place.line),
        );
        this.file = file;
        this.lines = linesOf(file).map((text, i) => {
            const code = make("span", "text", text);
            code.style.setProperty(
                "--hang",
                `${Math.min(Math.max(text.search(/\S/), 0), 24) + 2}ch`,
            );
            const parts = [make("span", "places"), make("span", "number", String(i + 1)), code];
            return make("div", run.has(i + 1) ? "line runs" : "line", ...parts);
        });
        this.panel.replaceChildren();
        for (const line of this.lines) this.panel.append(line);
        this.chooser.selectedIndex = this.files.indexOf(file);
    }

    /**
     * @param {number} line
     * @param {Element} element
     */
    add(line, element) {
        this.lines[line - 1]?.firstElementChild?.append(element);
        this.added.push(element);
    }

    /** @param {SourceFile} [chosen] */
    show(chosen) {
        const { step, evidence, run } = this.session;
        const blamed = evidence && placeOf(run, evidence.finding);
        const isNewAndStepless = evidence !== this.evidence && !evidence?.moment;
        this.evidence = evidence;
        const place = (isNewAndStepless && blamed) || step?.place;
        const file =
            chosen ?? this.files.find((one) => one === place?.file) ?? this.file ?? this.files[0];
        if (!file) {
            fill(this.panel, make("p", "empty", "There is no source to show."));
            return;
        }
        const isFresh = file !== this.file;
        if (isFresh) this.open(file);
        for (const element of this.added.splice(0)) element.remove();
        this.panel.querySelector(".now")?.classList.remove("now");
        /** @type {(Place | undefined)[]} */
        const marked = evidence?.marks.length
            ? evidence.marks.map((mark) => mark.step.place)
            : [blamed];
        marked.forEach((at, i) => {
            if (at?.file === file)
                this.add(
                    at.line,
                    make("span", "badge", evidence?.marks.length ? String(i + 1) : "!"),
                );
        });
        for (const { line, chip } of step ? chipsOf(step, file) : []) this.add(line, chip);
        if (step?.place?.file === file) this.lines[step.place.line - 1]?.classList.add("now");
        if (place?.file !== file) return;
        if (isFresh)
            this.panel.scrollTop =
                (this.lines[place.line - 1]?.offsetTop ?? 0) - this.panel.clientHeight / 2;
        this.moveCursor(place.line);
    }
}

/** @param {Session} session */
export function attachSource(session) {
    const view = new SourceView(session);
    session.views.push(() => view.show());
}
