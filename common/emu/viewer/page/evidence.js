// Finds a finding among the steps: its moment, the accesses behind it, and the cell at stake.
/** @import { Finding, Party } from "steps/records.js" */
/** @import { Access, Memory, Place, Run, Step } from "steps/run.js" */
import { contentsAt, historyOf, lanesTouching, lastWrite, UNWRITTEN } from "steps/memory.js";
import { hasBit, WARP_SIZE } from "steps/records.js";
import { isAccess, sameLine } from "steps/run.js";
import { cellAt, cellName, longCellName, shapeOf } from "steps/shapes.js";
import { lineText, threadText } from "steps/words.js";

/**
 * @typedef {{array: Memory, index: number}} Cell
 * @typedef {{step: Step, thread: number, text: string}} Mark One thing that one thread did.
 *
 * @typedef {object} Evidence
 * @property {Finding} finding
 * @property {Step} [moment]
 * @property {number} [thread]
 * @property {Mark[]} marks In the order that they happened.
 * @property {Cell} [cell]
 * @property {string} remark
 * @property {Party} [missing] Of the finding's launch: who would have to be recorded to show more.
 */

export const VERBS = { read: "reads", write: "writes", atomic: "atomically updates" };

/** @type {(party: Party) => [warp: number, lane: number]} */
const split = ({ thread }) => [Math.floor(thread / WARP_SIZE), thread % WARP_SIZE];

/**
 * @param {Step} step
 * @param {number} thread
 * @param {string} deed
 * @returns {Mark}
 */
function markOf(step, thread, deed) {
    const who = step.block ? threadText(step.block.launch, step.block.index, thread) : "the host";
    return { step, thread, text: `${lineText(step.place)}: ${who} ${deed}` };
}

/**
 * A thread's steps up to the finding's, the latest first.
 * @param {Run} run
 * @param {Finding} finding
 * @param {Party} party
 */
function stepsOf(run, finding, party) {
    // A loop that never ends is shown by the laps that there was room for.
    const otherwise = finding.kind === "timeout" ? run.steps.length : -1;
    const last = run.indexes[finding.step - run.data.window.first_step] ?? otherwise;
    const block = run.blocks.find(
        (b) => b.launch.number === finding.launch && b.index === party.block,
    );
    const [warp, lane] = split(party);
    const steps = block?.steps[warp] ?? [];
    return steps.filter((step) => step.index <= last && hasBit(step.lanes, lane)).reverse();
}

/**
 * The other party's latest access to the same bytes, where one of the two writes.
 * @param {Run} run
 * @param {Finding} finding
 * @param {Access} access
 * @param {number} offset
 */
function rivalOf(run, finding, access, offset) {
    const other = finding.parties[1];
    const [warp, lane] = split(other);
    const { events } = access.array;
    const earlier = events.slice(0, events.indexOf(access) + 1).filter(isAccess);
    return earlier.findLast(
        (rival) =>
            rival.warp === warp &&
            (rival.kind !== "read" || access.kind !== "read") &&
            run.steps[rival.at].block?.index === other.block &&
            sameLine(run.steps[rival.at].place, run.places[finding.other_place - 1]) &&
            lanesTouching(rival, offset, offset + access.bytes).includes(lane),
    );
}

/**
 * @param {Step} first
 * @param {Step} second
 */
function whyUnordered(first, second) {
    if (first.block?.launch !== second.block?.launch)
        return "They are in different launches, and neither stream waits for the other.";
    if (first.block !== second.block)
        return "They are in different blocks, and a block's barrier does not reach another.";
    const between = first.block?.barriers.filter(
        (b) => first.index < b.index && b.index < second.index,
    );
    if (between?.length) return "A barrier opens between them, but does not order these two.";
    return "No barrier lies between them, so on a GPU either may come first.";
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @param {Step[]} steps The first party's at the finding's line.
 * @returns {Partial<Evidence> | undefined}
 */
function raceEvidence(run, finding, steps) {
    const [own, other] = finding.parties;
    const lane = own.thread % WARP_SIZE;
    for (const access of steps.slice(0, 8).flatMap((step) => step.accesses)) {
        const offset = access.offsets[lane];
        const rival = hasBit(access.lanes, lane) && rivalOf(run, finding, access, offset);
        if (!rival) continue;
        const cell = { array: access.array, index: cellAt(access.array, offset) };
        const [first, second] = [run.steps[rival.at], run.steps[access.at]];
        const name = cellName(cell.array, cell.index);
        const marks = [
            markOf(first, other.thread, `${VERBS[rival.kind]} ${name}`),
            markOf(second, own.thread, `${VERBS[access.kind]} ${name}`),
        ];
        return { moment: second, marks, cell, remark: whyUnordered(first, second) };
    }
    return undefined;
}

/**
 * @param {Step} step
 * @param {number} lane
 * @returns {Cell | undefined}
 */
function unwrittenCell(step, lane) {
    return step.accesses
        .filter((access) => access.kind === "read" && hasBit(access.lanes, lane))
        .map(({ array, offsets }) => ({ array, index: cellAt(array, offsets[lane]) }))
        .find(({ array, index }) =>
            [step.index - 1, step.index].some(
                (at) => contentsAt(array, at, index, 1).stateOf(index) === UNWRITTEN,
            ),
        );
}

/**
 * @param {Finding} finding
 * @param {Step} step
 * @param {number} lane
 * @param {Cell | undefined} cell
 */
function deedOf(finding, step, lane, cell) {
    const refusal = step.refusals.find((one) => one.lane === lane);
    if (cell) return `reads ${cellName(cell.array, cell.index)}, which was never written`;
    if (refusal?.array) {
        const name = cellName(refusal.array, cellAt(refusal.array, refusal.offset));
        return `tries to ${refusal.writes ? "write" : "read"} ${name}`;
    }
    if (finding.kind === "timeout") return "is here, and goes on until the budget runs out";
    return ["barrier", "deadlock"].includes(finding.kind) ? "waits here" : "is here";
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @returns {Evidence}
 */
function threadEvidence(run, finding) {
    const [own, other = own] = finding.parties;
    /** @type {(party: Party, place: number) => Step[]} */
    const at = (party, place) =>
        stepsOf(run, finding, party).filter((step) => sameLine(step.place, run.places[place - 1]));
    const steps = at(own, finding.place);
    const base = { finding, thread: own.thread, marks: [], remark: "" };
    const race = finding.kind === "race" && other !== own && raceEvidence(run, finding, steps);
    if (race) return { ...base, ...race };

    const lane = own.thread % WARP_SIZE;
    const isUninitialized = finding.kind === "uninitialized";
    const reading = isUninitialized ? steps.find((step) => unwrittenCell(step, lane)) : undefined;
    const step = reading ?? steps[0] ?? stepsOf(run, finding, own)[0];
    if (!step) return { ...base, missing: own };
    const cell = reading && unwrittenCell(reading, lane);
    const marks = [markOf(step, own.thread, deedOf(finding, step, lane, cell))];
    const [second] = finding.kind === "race" ? [] : at(other, finding.other_place);
    if (second && (second !== step || other.thread !== own.thread)) {
        const deed = isUninitialized ? "uses the value" : deedOf(finding, second, -1, undefined);
        marks.push(markOf(second, other.thread, deed));
    }
    marks.sort((a, b) => a.step.index - b.step.index);
    const raised = run.steps[run.indexes[finding.step - run.data.window.first_step]];
    const moment = raised?.kind === "barrier" && finding.kind === "barrier" ? raised : step;
    const missing = finding.kind === "race" && other !== own ? other : undefined;
    return { ...base, moment, marks, cell, missing };
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @param {[array: number, offset: number]} where
 * @returns {Evidence}
 */
function wrongCellEvidence(run, finding, [number, offset]) {
    const array = run.arrays[number - 1];
    const cell = { array, index: Math.min(cellAt(array, offset), shapeOf(array).count - 1) };
    const name = longCellName(array, cell.index);
    const write = lastWrite(historyOf(run, array, cell.index), run.steps.length);
    const step = write && run.steps[write.event.at];
    const base = { finding, cell, marks: [], remark: "" };
    const [writer] = finding.parties;
    if (!writer) {
        const isOwnCopy = step?.copy && step.copy === write?.event;
        const marks = isOwnCopy ? [markOf(step, 0, `sets ${name} to ${write?.value}`)] : [];
        const remark = isOwnCopy ? "No thread writes it after that." : `No thread writes ${name}.`;
        return { ...base, moment: isOwnCopy ? step : run.steps.at(-1), marks, remark };
    }
    const isRecorded = finding.step - run.data.window.first_step in run.indexes;
    if (
        !write ||
        !step ||
        !isAccess(write.event) ||
        !isRecorded ||
        step.block?.launch.number !== finding.launch ||
        step.block.index !== writer.block
    )
        return { ...base, missing: writer };
    const thread = write.event.warp * WARP_SIZE + write.lanes[write.lanes.length - 1];
    const marks = [markOf(step, thread, `${VERBS[write.event.kind]} ${name}`)];
    const remark =
        "That is its last write. To trace the value, click a variable or a cell that was read.";
    return { ...base, moment: step, thread, marks, remark };
}

/**
 * @param {Run} run
 * @param {Finding} finding
 * @returns {Evidence}
 */
export function evidenceOf(run, finding) {
    if (finding.cell) return wrongCellEvidence(run, finding, finding.cell);
    if (finding.parties.length) return threadEvidence(run, finding);
    return { finding, marks: [], remark: "This finding belongs to no one step of a kernel." };
}

/** @type {(run: Run, finding: Finding) => Place | undefined} */
export const placeOf = (run, finding) => run.places[finding.place - 1];
