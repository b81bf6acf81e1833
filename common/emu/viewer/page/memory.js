// What an array holds at a step, and all that happened to one cell.
/** @import { Access, Copy, Memory, MemoryEvent, Run, Sighting } from "steps/run.js" */
import { bitsOf, decode } from "steps/records.js";
import { isAccess } from "steps/run.js";
import { shapeOf } from "steps/shapes.js";
import { FIELD_DIGITS, fieldText } from "steps/words.js";

export const UNKNOWN = 0;
export const UNWRITTEN = 1;
export const WRITTEN = 2;
export const NEVER_WRITTEN = "never written";

/** @type {WeakMap<MemoryEvent, Uint8Array>} */
const decoded = new WeakMap();

/** @param {Access | Sighting} event */
function dataOf(event) {
    const data = decoded.get(event) ?? decode(event.base64);
    decoded.set(event, data);
    return data;
}

/** Some of an array's cells, as the events that have been applied leave them. */
export class Contents {
    /**
     * @param {Memory} array
     * @param {number} first
     * @param {number} count
     */
    constructor(array, first, count) {
        this.cell = shapeOf(array).cell;
        this.begin = first * this.cell.bytes;
        this.end = this.begin + count * this.cell.bytes;
        this.bytes = new Uint8Array(this.end - this.begin);
        this.states = new Uint8Array(this.bytes.length);
        this.view = new DataView(this.bytes.buffer);
    }

    /** @param {MemoryEvent} event */
    overlaps(event) {
        return event.begin < this.end && this.begin < event.end;
    }

    /** @param {MemoryEvent} event */
    apply(event) {
        if (event.kind === "read" || !this.overlaps(event)) return;
        if (isAccess(event)) {
            const data = dataOf(event);
            bitsOf(event.lanes).forEach((lane, i) => {
                this.#put(event.offsets[lane], event.bytes, data, i * event.bytes);
            });
        } else if (event.kind === "bytes") {
            this.#put(event.begin, event.end - event.begin, dataOf(event), 0);
        } else {
            const state = event.kind === "copy" ? UNKNOWN : UNWRITTEN;
            this.states.fill(state, Math.max(event.begin - this.begin, 0), event.end - this.begin);
        }
    }

    /**
     * @param {number} offset
     * @param {number} count
     * @param {Uint8Array} data
     * @param {number} from
     */
    #put(offset, count, data, from) {
        const end = Math.min(offset + count, this.end);
        for (let at = Math.max(offset, this.begin); at < end; at++) {
            this.bytes[at - this.begin] = data[from + at - offset];
            this.states[at - this.begin] = WRITTEN;
        }
    }

    /** @param {number} index In the array. */
    offsetOf(index) {
        return index * this.cell.bytes - this.begin;
    }

    /**
     * The best of its fields' states.
     * @param {number} index
     */
    stateOf(index) {
        let state = UNKNOWN;
        for (const field of this.cell.fields)
            state = Math.max(state, this.states[this.offsetOf(index) + field.offset]);
        return state;
    }

    /**
     * @param {number} index
     * @param {number} [digits] For floats in a table; without it, a lone float is exact.
     */
    textOf(index, digits) {
        const state = this.stateOf(index);
        if (state !== WRITTEN) return digits ? "?–"[state] : ["not recorded", NEVER_WRITTEN][state];
        const most = this.cell.fields.length > 1 ? FIELD_DIGITS : undefined;
        const parts = this.cell.fields.map((field) => {
            const at = this.offsetOf(index) + field.offset;
            const known = this.states[at];
            return known === WRITTEN
                ? fieldText(this.view, at, field, digits ?? most)
                : "?–"[known];
        });
        return parts.length === 1 || digits ? parts.join(" ") : `(${parts.join(", ")})`;
    }
}

/**
 * @param {Memory} array
 * @param {number} step The index of the last step that counts.
 * @param {number} first
 * @param {number} count
 */
export function contentsAt(array, step, first, count) {
    const contents = new Contents(array, first, count);
    for (const event of array.events) {
        if (event.at > step) break;
        contents.apply(event);
    }
    return contents;
}

/**
 * The lanes of an access that touch these bytes.
 * @param {Access} access
 * @param {number} begin
 * @param {number} end
 */
export function lanesTouching({ lanes, offsets, bytes }, begin, end) {
    return bitsOf(lanes).filter((lane) => offsets[lane] < end && begin < offsets[lane] + bytes);
}

/** @typedef {{event: Access | Copy | Sighting, lanes: number[], value: string}} Entry */

/**
 * Whether a sighting only repeats what the last write left.
 * @param {Run} run
 * @param {Entry} write
 * @param {Sighting} sighting
 * @param {string} value
 */
function repeats(run, { event, value: known }, sighting, value) {
    if (known !== value) return false;
    if (event.kind === "copy") return !sighting.launch;
    if (event.kind === "bytes")
        return event.launch === sighting.launch && event.block === sighting.block;
    const block = run.steps[event.at]?.block;
    return block?.launch.number === sighting.launch && block.index === sighting.block;
}

/**
 * Every recorded access to a cell, and every change that was noticed, with its value afterwards.
 * @param {Run} run
 * @param {Memory} array
 * @param {number} index
 */
export function historyOf(run, array, index) {
    const contents = new Contents(array, index, 1);
    /** @type {Entry[]} */
    const entries = [];
    /** @type {Entry | undefined} */
    let write;
    let value = contents.textOf(index);
    for (const event of array.events) {
        if (!contents.overlaps(event)) continue;
        const lanes = isAccess(event) ? lanesTouching(event, contents.begin, contents.end) : [];
        if (isAccess(event) && !lanes.length) continue;
        const wasUnknown = contents.stateOf(index) === UNKNOWN;
        contents.apply(event);
        if (event.kind !== "read") value = contents.textOf(index);
        if (event.kind === "unwritten") {
            // The tests fill an output with poison, which is no write.
            if (write?.event.kind === "copy" && contents.stateOf(index) === UNWRITTEN) {
                entries.splice(entries.indexOf(write), 1);
                write = undefined;
            }
        } else if (event.kind === "bytes" && !event.launch && wasUnknown && write) {
            write.value = value;
        } else if (event.kind !== "bytes" || !write || !repeats(run, write, event, value)) {
            entries.push({ event, lanes, value });
            write = event.kind === "read" ? write : entries.at(-1);
        }
    }
    return entries;
}

/** @type {(entries: Entry[], step: number) => Entry | undefined} */
export const lastWrite = (entries, step) =>
    entries.findLast(({ event }) => event.kind !== "read" && event.at <= step);
