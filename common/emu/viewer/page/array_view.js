// The arrays, each as a table of the cells around those that the step touches.
/** @import { Area, Touch } from "steps/array_map.js" */
/** @import { Contents } from "steps/memory.js" */
/** @import { Memory, Step } from "steps/run.js" */
/** @import { Session } from "steps/session.js" */
import { ArrayMap, colourOf } from "steps/array_map.js";
import { bringIntoView, byId, fill, make } from "steps/dom.js";
import { historyPart, jumpToWriter, scrollHistory } from "steps/history_view.js";
import { contentsAt } from "steps/memory.js";
import { bitsOf, WARP_SIZE } from "steps/records.js";
import { cellAt, longCellName, nameOf, shapeOf, typeText } from "steps/shapes.js";

const DIGITS = 4;
const MOST_ROWS = 5;
const MOST_ARRAYS = 12;
const PIXELS = {
    character: 6.25,
    padding: 3,
    leastCell: 28,
    widestCell: 84,
    label: 42,
    map: 144,
    margins: 32,
};
const STATE_CLASSES = ["unknown", "unwritten", ""];

/**
 * @param {Step | undefined} step
 * @param {Memory} array
 */
function touchesOf(step, array) {
    /** @type {Map<number, Touch>} */
    const touches = new Map();
    for (const { kind, warp, lanes, offsets, bytes } of step?.accesses.filter(
        (a) => a.array === array,
    ) ?? []) {
        for (const lane of bitsOf(lanes)) {
            const last = cellAt(array, offsets[lane] + bytes - 1);
            for (let index = cellAt(array, offsets[lane]); index <= last; index++) {
                const touch = touches.get(index) ?? { reads: [], writes: [] };
                if (kind !== "write") touch.reads.push(warp * WARP_SIZE + lane);
                if (kind !== "read") touch.writes.push(warp * WARP_SIZE + lane);
                touches.set(index, touch);
            }
        }
    }
    return touches;
}

/**
 * "R5", "RW5", or "R×32" for a cell that several threads touch.
 * @param {Touch} touch
 */
function tagOf({ reads, writes }) {
    const threads = new Set([...reads, ...writes]);
    const who = threads.size > 1 ? `×${threads.size}` : [...threads][0];
    return `${reads.length ? "R" : ""}${writes.length ? "W" : ""}${who}`;
}

/** @type {(characters: number) => number} */
const pixelsFor = (characters) =>
    Math.max(Math.min(characters, 60) * PIXELS.character + PIXELS.padding, PIXELS.leastCell);

/**
 * Wide enough for what the array holds at a few moments, so that the table seldom changes shape.
 * @param {Memory} array
 */
function cellPixels(array) {
    const { count, isPicture } = shapeOf(array);
    let longest = 0;
    for (const share of isPicture ? [] : [0, 0.5, 1]) {
        const event = array.events[Math.floor(share * (array.events.length - 1))];
        const first = event ? cellAt(array, event.begin) : 0;
        const contents = contentsAt(array, event?.at ?? 0, first, 64);
        for (let index = first; index < Math.min(first + 64, count); index++)
            longest = Math.max(longest, contents.textOf(index, DIGITS).length);
    }
    return pixelsFor(longest);
}

/**
 * Moves a table along one axis, and only when it must.
 * @param {number} start
 * @param {number} size
 * @param {number} limit
 * @param {number[]} wanted The first must be seen, and the rest if they fit.
 */
function slide(start, size, limit, wanted) {
    const [low, high] = [Math.min(...wanted), Math.max(...wanted)];
    const [first, last] = high - low < size ? [low, high] : [wanted[0], wanted[0]];
    const centred = first - Math.floor((size - 1 - last + first) / 2);
    return Math.max(
        Math.min(start <= first && last < start + size ? start : centred, limit - size),
        0,
    );
}

class Card {
    heading = make("small", "");
    table = make("table", "cells");
    body = make("div", "");
    history = make("div", "");
    /** @type {Area} */ area = { row: 0, column: 0, rows: 0, columns: 0 };
    pitch = 1; // The array's cells to a row of the table.
    focus = 0; // The cell to keep in sight.

    /**
     * @param {Session} session
     * @param {Memory} array
     */
    constructor(session, array) {
        this.session = session;
        this.array = array;
        this.columns = shapeOf(array).columns;
        this.cellPixels = cellPixels(array);
        this.map = new ArrayMap(array, (index) => this.choose(index));
        this.table.tabIndex = 0;
        this.table.ariaLabel = `${nameOf(array)}. The arrows choose a cell, and Enter jumps to who wrote it.`;
        this.table.addEventListener("keydown", (event) => this.onKey(event));
        this.table.addEventListener("click", ({ target }) => {
            const index = target instanceof Element && target.closest("td")?.dataset.index;
            if (index) this.choose(Number(index));
        });
        const title = make(
            "h3",
            "",
            nameOf(array),
            this.heading,
            !this.columns && shapeOf(array).count > 16 && this.columnChooser(),
        );
        this.element = make(
            "div",
            "array",
            title,
            fill(this.body, this.map.canvas, this.table),
            this.history,
        );
    }

    /** A pointer does not say how long a row is, but the reader may know. */
    columnChooser() {
        const input = Object.assign(make("input", ""), { type: "number", min: "1" });
        input.addEventListener("change", () => {
            this.columns = Math.min(
                Math.max(Math.trunc(input.valueAsNumber) || 0, 0),
                shapeOf(this.array).count,
            );
            this.session.show();
        });
        return make("label", "", make("small", "", "columns ", input));
    }

    /** @param {number} index */
    choose(index) {
        if (index >= 0 && index < shapeOf(this.array).count)
            this.session.chooseCell({ array: this.array, index });
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        const { cell } = this.session;
        const page = this.pitch * MOST_ROWS;
        const moves = {
            ArrowLeft: -1,
            ArrowRight: 1,
            ArrowUp: -this.pitch,
            ArrowDown: this.pitch,
            PageUp: -page,
            PageDown: page,
        };
        const move = new Map(Object.entries(moves)).get(event.key);
        if (!move && event.key !== "Enter") return;
        event.preventDefault();
        if (cell?.array !== this.array) this.choose(this.focus);
        else if (move) this.choose(cell.index + move);
        else
            (
                jumpToWriter(this.session, cell) ??
                (() => this.session.say("No earlier recorded step wrote it."))
            )();
    }

    /**
     * @param {number} width
     * @param {number[]} touched Cells to show too, if they fit.
     */
    place(width, touched) {
        const { count, isPicture } = shapeOf(this.array);
        const whole = width - PIXELS.margins - PIXELS.label;
        const fitsWhole =
            this.columns * this.cellPixels <= whole && count <= this.columns * MOST_ROWS;
        const room = whole - (this.columns && !fitsWhole ? PIXELS.map : 0);
        const fit = Math.max(Math.floor(room / this.cellPixels), 1);
        this.pitch = this.columns || Math.min(2 ** Math.floor(Math.log2(fit)), count);
        const total = Math.ceil(count / this.pitch);
        const [rows, columns] = [Math.min(total, MOST_ROWS), Math.min(this.pitch, fit)];
        const cells = [this.focus, ...touched];
        const row = slide(
            this.area.row,
            rows,
            total,
            cells.map((i) => Math.floor(i / this.pitch)),
        );
        const column = slide(
            this.area.column,
            columns,
            this.pitch,
            cells.map((i) => i % this.pitch),
        );
        this.area = { row, column, rows, columns };
        this.map.canvas.hidden = rows === total && columns === this.pitch;
        this.body.className = this.columns ? "beside" : "strip";
        const widest = isPicture ? this.cellPixels : Math.max(PIXELS.widestCell, this.cellPixels);
        this.table.style.width = `${PIXELS.label + Math.min(room, columns * widest)}px`;
    }

    /**
     * @param {Contents} contents
     * @param {number} index
     * @param {Touch | undefined} touch
     */
    cellElement(contents, index, touch) {
        const { cell, evidence, thread } = this.session;
        const colour = shapeOf(this.array).isPicture && colourOf(contents, index);
        const classes = [
            STATE_CLASSES[contents.stateOf(index)],
            touch && (touch.writes.length ? "write" : "read"),
            touch && [...touch.reads, ...touch.writes].includes(thread) && "chosen",
            cell?.array === this.array && cell.index === index && "selected",
            evidence?.cell?.array === this.array && evidence.cell.index === index && "blamed",
            colour && "pixel",
        ];
        const element = make(
            "td",
            classes.filter(Boolean).join(" "),
            touch && make("b", "", tagOf(touch)),
            !colour && contents.textOf(index, DIGITS),
        );
        if (colour) element.style.background = `rgb(${colour.join(" ")})`;
        element.dataset.index = String(index);
        element.title = `${longCellName(this.array, index)}: ${contents.textOf(index)}`;
        return element;
    }

    /** @param {Map<number, Touch>} touches */
    drawTable(touches) {
        const { row, column, rows, columns } = this.area;
        const { count } = shapeOf(this.array);
        const across = Array.from({ length: columns }, (_, i) => column + i);
        const lines = Array.from({ length: rows }, (_, i) => {
            const start = (row + i) * this.pitch;
            const contents = contentsAt(this.array, this.session.index, start + column, columns);
            const indexes = across.map((x) => start + x).filter((index) => index < count);
            const cells = indexes.map((index) =>
                this.cellElement(contents, index, touches.get(index)),
            );
            return make("tr", "", make("th", "", String(this.columns ? row + i : start)), ...cells);
        });
        const corner = make("th", "");
        corner.style.width = `${PIXELS.label}px`;

        fill(
            this.table,
            make(
                "tr",
                "",
                corner,
                ...across.map((x) => make("th", "", this.columns ? String(x) : `+${x}`)),
            ),
            ...lines,
        );
    }

    /**
     * A number that is cut short would mislead, so cells widen when they must, and stay so.
     * @param {number} width
     * @param {Map<number, Touch>} touches
     */
    fitTable(width, touches) {
        this.place(width, [...touches.keys()]);
        this.drawTable(touches);
        const texts = [...this.table.querySelectorAll("td")].map(({ lastChild }) =>
            lastChild instanceof Text ? lastChild.length : 0,
        );
        const needed = pixelsFor(Math.max(...texts));
        if (needed <= this.cellPixels) return;
        this.cellPixels = needed;
        this.fitTable(width, touches);
    }

    /**
     * @param {number} width
     * @param {string[]} aliases
     * @returns {boolean} Whether the step touches it.
     */
    show(width, aliases) {
        const { session, array } = this;
        const { step, cell, thread } = session;
        const touches = touchesOf(step, array);
        const own = [...touches].findLast(([, touch]) =>
            [...touch.reads, ...touch.writes].includes(thread),
        );
        const refused = step?.refusals.find((one) => one.array === array);
        const offset = step?.copy?.array === array ? step.copy.begin : refused?.offset;
        const sought = cell?.array === array && session.seeksCell ? cell.index : undefined;
        const wanted =
            sought ??
            own?.[0] ??
            (offset === undefined ? [...touches.keys()][0] : cellAt(array, offset));
        this.focus = Math.max(Math.min(wanted ?? this.focus, shapeOf(array).count - 1), 0);

        const fields = shapeOf(array).isPicture
            ? []
            : shapeOf(array).cell.fields.map((field) => field.path.slice(1));
        const members =
            fields.length > 1
                ? ` (${fields.slice(0, 6).join(" ")}${fields.length > 6 ? " …" : ""})`
                : "";
        const others = aliases.filter((alias) => alias !== array.name);
        this.heading.textContent = `${array.space}, ${typeText(array)}${members}${others.length ? `; here called ${others.join(" and ")}` : ""}`;
        this.fitTable(width, touches);
        if (!this.map.canvas.hidden) {
            const { row, column, rows, columns } = this.area;
            const last =
                Math.min((row + rows - 1) * this.pitch + column + columns, shapeOf(array).count) -
                1;
            this.map.place(this.columns, this.focus, width - PIXELS.margins);
            this.map.draw(session.index, touches, [row * this.pitch + column, last]);
        }
        const hadFocus = this.history.contains(document.activeElement);
        fill(this.history, cell?.array === array && historyPart(session, cell));
        if (hadFocus) this.table.focus({ preventScroll: true });
        return wanted !== undefined;
    }
}

/**
 * The block's shared variables, and then the launch's arrays.
 * @param {Session} session
 * @returns {Map<Memory, string[]>} With the kernel's names for each.
 */
function arraysOf({ step, cell }) {
    const all = new Map([
        ...(step?.block?.shared ?? []).map(
            (array) => /** @type {[Memory, string[]]} */ ([array, []]),
        ),
        ...(step?.block?.launch.arrays ?? []),
    ]);
    const chosen = cell?.array.space === "shared" && !all.has(cell.array) ? undefined : cell?.array;
    const needed = [
        step?.copy?.array,
        step?.copy?.from,
        chosen,
        ...(step?.accesses ?? []).map((a) => a.array),
    ];
    const shown = new Map(
        [...all].filter(([array], i) => i < MOST_ARRAYS || needed.includes(array)),
    );
    for (const array of needed) if (array && !shown.has(array)) shown.set(array, []);
    return new Map([...shown].filter(([array]) => shapeOf(array).count > 0));
}

/** @param {Session} session */
export function attachArrays(session) {
    const panel = byId("arrays", HTMLElement);
    /** @type {Map<Memory, Card>} */
    const cards = new Map();
    session.views.push(() => {
        const width = panel.offsetWidth;
        const shown = [...arraysOf(session)].map(([array, aliases]) => {
            const card = cards.get(array) ?? new Card(session, array);
            cards.set(array, card);
            return { card, isTouched: card.show(width, aliases) };
        });
        // Putting a card back would take the keyboard's focus from it.
        const elements = shown.map(({ card }) => card.element);
        if (
            elements.length !== panel.children.length ||
            elements.some((one, i) => panel.children[i] !== one)
        ) {
            const focused = document.activeElement;
            fill(panel, ...elements);
            if (focused instanceof HTMLElement && panel.contains(focused))
                focused.focus({ preventScroll: true });
        }
        const chosen = shown.find(({ card }) => card.array === session.cell?.array)?.card;
        if (chosen) scrollHistory(chosen.history);
        const touched = shown.filter(({ isTouched }) => isTouched).map(({ card }) => card);
        for (const card of [...touched.reverse(), ...(chosen && session.seeksCell ? [chosen] : [])])
            bringIntoView(panel, card.element);
    });
}
