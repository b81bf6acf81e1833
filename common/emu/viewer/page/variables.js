// What one thread's variables hold at a step, and where each last changed.
/** @import { SetRecord } from "steps/records.js" */
/** @import { Block, Field, Run, Step, Variable } from "steps/run.js" */
import { expandRow, hasBit, WARP_SIZE } from "steps/records.js";
import { lastUpTo, linesOf } from "steps/run.js";
import { cellAt, cellName } from "steps/shapes.js";
import { bitsAt, FIELD_DIGITS, fieldText } from "steps/words.js";

/**
 * @typedef {object} Reading
 * @property {Variable} variable
 * @property {{path: string, value: string | undefined, isNew: boolean}[]} fields
 * @property {Step | undefined} changedAt The last step before this one that changed it.
 * @property {boolean} isNamed By the thread's line.
 */

/**
 * @param {Run} run
 * @param {Block} block
 * @param {bigint} address
 */
function pointerText(run, block, address) {
    if (!address) return "NULL";
    if (address >> 60n === 0xen) return "to a local variable"; // See ir/addresses.h.
    const near = [...block.shared, ...run.arrays.filter((array) => array.space !== "shared")];
    // One array's end may be the next one's start.
    const array = near.findLast(
        (one) => one.address <= address && address <= one.address + BigInt(one.bytes),
    );
    if (!array) return `0x${address.toString(16)}`;
    return `&${cellName(array, cellAt(array, Number(address - array.address)))}`;
}

/**
 * For each slot of these variables: the lane's latest value, and its last change before `now`.
 * @param {Step[]} past
 * @param {number} lane
 * @param {Variable[]} variables
 * @param {Step} now
 */
function changesOf(past, lane, variables, now) {
    /** @type {Map<number, {set?: SetRecord, isNew?: boolean, before?: Step}>} */
    const slots = new Map(
        variables.flatMap(({ slot, type }) => type.fields.map((_, i) => [slot + i, {}])),
    );
    for (const step of past) {
        for (const set of step.sets) {
            const slot = hasBit(set[2], lane) && slots.get(set[1]);
            if (!slot) continue;
            slot.set = set;
            if (step === now) slot.isNew = true;
            else slot.before = step;
        }
    }
    return slots;
}

/**
 * @param {SetRecord} set
 * @param {number} lane
 */
function bytesOf([, , lanes, ...rows], lane) {
    return new DataView(Uint32Array.from(rows, (row) => expandRow(row ?? 0, lanes)[lane]).buffer);
}

/**
 * A thread's variables in the scope of the last line that it ran, outermost first.
 * @param {Run} run
 * @param {Block} block
 * @param {number} thread
 * @param {Step} now
 * @returns {Reading[]}
 */
export function variablesOf(run, block, thread, now) {
    const [steps, lane] = [block.steps[Math.floor(thread / WARP_SIZE)], thread % WARP_SIZE];
    const past = steps.slice(0, lastUpTo(steps, now.index) + 1);
    const place = past.findLast((step) => hasBit(step.lanes, lane))?.place;
    if (!place) return [];
    const slots = changesOf(past, lane, place.variables, now);
    const words = new Set(
        linesOf(place.file)
            [place.line - 1]?.replace(/\/\/.*/, "")
            .match(/(?<![.\w])\w+/g),
    );
    const inner = place.variables.at(-1);
    return place.variables.flatMap((variable) => {
        const own = variable.type.fields.map((_, i) => slots.get(variable.slot + i) ?? {});
        const isInner = variable.owner === inner?.owner && variable.depth === inner.depth;
        if (isInner && variable.line > place.line && !own.some((slot) => slot.isNew)) return [];
        /** @type {(field: Field, view: DataView) => string} */
        const textOf = (field, view) =>
            field.kind === "p"
                ? pointerText(run, block, bitsAt(view, 0, field.bytes))
                : fieldText(view, 0, field, own.length > 1 ? FIELD_DIGITS : undefined);
        const fields = variable.type.fields.map((field, i) => {
            const { set, isNew = false } = own[i];
            return { path: field.path, value: set && textOf(field, bytesOf(set, lane)), isNew };
        });
        const changedAt = run.steps[Math.max(...own.map((slot) => slot.before?.index ?? -1))];
        return { variable, fields, changedAt, isNamed: isInner && words.has(variable.name) };
    });
}
