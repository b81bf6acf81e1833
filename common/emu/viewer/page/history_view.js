// One cell's history, with a way to each step in it.
/** @import { Cell } from "steps/evidence.js" */
/** @import { Entry } from "steps/memory.js" */
/** @import { Run } from "steps/run.js" */
/** @import { Session } from "steps/session.js" */
import { optionsFor } from "steps/coverage.js";
import { button, make } from "steps/dom.js";
import { VERBS } from "steps/evidence.js";
import { contentsAt, historyOf, lastWrite, NEVER_WRITTEN } from "steps/memory.js";
import { WARP_SIZE } from "steps/records.js";
import { isAccess } from "steps/run.js";
import { cellAt, cellName, longCellName, shapeOf } from "steps/shapes.js";
import { coordinates, grouped, lineText, listed } from "steps/words.js";

const SHOWN_EACH_WAY = 30;

/** @type {WeakMap<Cell, Entry[]>} */
const histories = new WeakMap();

/**
 * @param {Run} run
 * @param {Cell} cell
 */
function entriesOf(run, cell) {
    const entries = histories.get(cell) ?? historyOf(run, cell.array, cell.index);
    histories.set(cell, entries);
    return entries;
}

/**
 * @param {Run} run
 * @param {Cell} cell
 * @param {Entry} entry
 */
function entryText(run, cell, { event, lanes, value }) {
    if (event.kind === "bytes") {
        if (!event.launch) return `the host had set it to ${value}`;
        const options = optionsFor(run, { launch: [event.launch], block: [event.block] });
        return `a step that is not recorded wrote ${value}; for that, add ${options}`;
    }
    if (event.kind === "copy") {
        const offset = event.fromOffset + cell.index * shapeOf(cell.array).cell.bytes - event.begin;
        const isOwn = run.steps[event.at]?.copy === event;
        const source =
            isOwn && event.from ? ` from ${cellName(event.from, cellAt(event.from, offset))}` : "";
        const who = isOwn ? `${lineText(event.place)}: the host` : "the caller";
        return `${who} sets it to ${value}${source}`;
    }
    const { block, place } = run.steps[event.at];
    const threads = listed(
        "thread",
        lanes.map((lane) => event.warp * WARP_SIZE + lane),
    );
    const isGlobal = block && cell.array.space !== "shared";
    const whose = isGlobal ? ` of block ${coordinates(block.index, block.launch.grid)}` : "";
    const launch = isGlobal && run.launches.size > 1 ? `launch ${block.launch.number}, ` : "";
    const verb = lanes.length > 1 ? VERBS[event.kind].slice(0, -1) : VERBS[event.kind];
    const what =
        event.kind === "atomic"
            ? `it to ${value}`
            : value === NEVER_WRITTEN
              ? "it before any write"
              : value;
    return `${launch}${lineText(place)}: ${threads}${whose} ${verb} ${what}`;
}

/**
 * Undefined unless the entry is a step's.
 * @param {Session} session
 * @param {Cell} cell
 * @param {Entry | undefined} entry
 */
function jumpTo(session, cell, entry) {
    if (!entry) return undefined;
    const { event, lanes } = entry;
    if (isAccess(event))
        return () => session.go(event.at, event.warp * WARP_SIZE + lanes[lanes.length - 1], cell);
    return session.run.steps[event.at]?.copy === event
        ? () => session.go(event.at, undefined, cell)
        : undefined;
}

/**
 * Jumps to the cell's last write; from that write itself, to the one before.
 * @param {Session} session
 * @param {Cell} cell
 */
export function jumpToWriter(session, cell) {
    const entries = entriesOf(session.run, cell);
    const last = lastWrite(entries, session.index);
    const isHere = last?.event.at === session.index && last.event.kind !== "bytes";
    return jumpTo(session, cell, isHere ? lastWrite(entries, session.index - 1) : last);
}

/**
 * @param {Session} session
 * @param {Cell} cell
 * @param {Entry} entry
 */
function entryItem(session, cell, entry) {
    const { at } = entry.event;
    const jump = jumpTo(session, cell, entry);
    const when = jump
        ? button(`step ${grouped(at + 1)}`, jump, "link")
        : at
          ? `before step ${grouped(at + 1)}`
          : "at the start";
    const text = entryText(session.run, cell, entry);
    const classes = at > session.index ? "later" : at === session.index && jump ? "now" : "";
    return make(
        "li",
        classes,
        when,
        ", ",
        entry.event.kind === "read" ? text : make("b", "", text),
    );
}

/**
 * @param {Session} session
 * @param {Cell} cell
 */
export function historyPart(session, cell) {
    const { array, index } = cell;
    const entries = entriesOf(session.run, cell);
    const past = entries.findLastIndex(({ event }) => event.at <= session.index) + 1;
    const [begin, end] = [Math.max(past - SHOWN_EACH_WAY, 0), past + SHOWN_EACH_WAY];
    const jump = jumpToWriter(session, cell);
    const isHere = lastWrite(entries, session.index)?.event.at === session.index;
    const heading = make(
        "p",
        "",
        make(
            "code",
            "",
            make("b", "", longCellName(array, index)),
            `: ${contentsAt(array, session.index, index, 1).textOf(index)}`,
        ),
        jump && button(isHere ? "The write before" : "Who wrote it?", jump),
        button("close", () => session.chooseCell(undefined), "link"),
    );
    const list = make(
        "ol",
        "",
        begin > 0 && make("li", "soft", `${grouped(begin)} earlier`),
        ...entries.slice(begin, end).map((entry) => entryItem(session, cell, entry)),
        end < entries.length && make("li", "soft later", `${grouped(entries.length - end)} later`),
        !entries.length && make("li", "soft", "No recorded step touches it."),
    );
    return make("div", "history", heading, list);
}

/**
 * Once the part is in the page: shows the last entry that has happened, and a little of the next.
 * @param {HTMLElement} part
 */
export function scrollHistory(part) {
    const [list, next] = [part.querySelector("ol"), part.querySelector("li.later")];
    if (list)
        list.scrollTop =
            next instanceof HTMLElement
                ? next.offsetTop + next.offsetHeight - list.clientHeight
                : list.scrollHeight;
}
