// Links the records into the run that the page shows. Nothing in it changes afterwards.
/** @import * as R from "steps/records.js" */
import { bitsOf, expandRow } from "steps/records.js";

/**
 * @typedef {{path: string, kind: string, offset: number, bytes: number}} Field
 * @typedef {{name: string, bytes: number, fields: Field[], isCut: boolean}} Type
 * @typedef {{slot: number, name: string, owner: string, depth: number, line: number, type: Type}} Variable
 * @typedef {{file: R.SourceFile, line: number, variables: Variable[]}} Place
 * @typedef {{lanes: number, place: Place | undefined, state: number}} Split
 *
 * @typedef {object} Launch
 * @property {number} number
 * @property {string} kernel
 * @property {number[]} grid
 * @property {number[]} block
 * @property {Place | undefined} place
 * @property {boolean} hasNames Whether it was built with -G.
 * @property {Map<Memory, string[]>} arrays Those that it uses, with its own names for each.
 *
 * @typedef {object} Block
 * @property {Launch} launch
 * @property {number} index
 * @property {number} warps A bit for each that is recorded.
 * @property {Memory[]} shared
 * @property {Split[][]} start By warp.
 * @property {Step[][]} steps By warp.
 * @property {Step[]} barriers
 *
 * @typedef {object} Memory An allocation, or one block's shared variable.
 * @property {string} name
 * @property {string} space
 * @property {number} bytes
 * @property {bigint} address
 * @property {number} start In shared memory, which decides its banks.
 * @property {R.ShapeRecord | undefined} shape From an exercise's tests.
 * @property {Type} [cell] From the source, with these extents.
 * @property {number[]} extents
 * @property {MemoryEvent[]} events In order.
 *
 * @typedef {{at: number, begin: number, end: number}} Extent A step's index, and a range of bytes.
 * @typedef {Extent & {kind: "read" | "write" | "atomic", array: Memory, warp: number, lanes: number,
 *     offsets: Uint32Array, bytes: number, numbers: string, cost: number, leastCost: number,
 *     base64: string}} Access
 * @typedef {Extent & {kind: "bytes", base64: string, launch: number, block: number}} Sighting
 * @typedef {Extent & {kind: "unwritten"}} Blank
 * @typedef {Extent & {kind: "copy", array: Memory, isFill: boolean, place: Place | undefined,
 *     from: Memory | undefined, fromOffset: number}} Copy
 * @typedef {Access | Sighting | Blank | Copy} MemoryEvent
 * @typedef {{array: Memory | undefined, lane: number, offset: number, writes: boolean}} Refusal
 *
 * @typedef {object} Step
 * @property {number} index
 * @property {"line" | "barrier" | "host"} kind
 * @property {Block | undefined} block
 * @property {Place | undefined} place
 * @property {number} warp -1 unless it is a line's.
 * @property {number} lanes For a barrier, a bit for each warp that it lets go.
 * @property {Split[]} after
 * @property {Access[]} accesses
 * @property {Refusal[]} refusals
 * @property {R.SetRecord[]} sets
 * @property {Copy} [copy]
 */

/** @type {(type: R.TypeRecord) => Type} */
const typeOf = ([name, bytes, fields, isCut]) => ({
    name,
    bytes,
    fields: fields.map(([path, kind, offset, size]) => ({ path, kind, offset, bytes: size })),
    isCut: isCut > 0,
});

export class Run {
    /** @type {Place[]} */ places = [];
    /** @type {Memory[]} */ arrays = [];
    /** @type {Block[]} */ blocks = [];
    /** @type {Step[]} */ steps = [];
    /** @type {Map<number, Launch>} */ launches = new Map();
    /** @type {Map<number, Variable>} */ #variables = new Map();
    /** For each step that was recorded, its index here. The tests' own copies are left out. */
    /** @type {number[]} */ indexes = [];
    #next = this.#emptyStep();

    /** @param {R.PageData} data */
    constructor(data) {
        this.data = data;
        for (const record of data.records) this.#take(record);
    }

    /** @returns {Step} */
    #emptyStep() {
        return {
            index: this.steps.length,
            kind: "line",
            block: undefined,
            place: undefined,
            warp: -1,
            lanes: 0,
            after: [],
            accesses: [],
            refusals: [],
            sets: [],
        };
    }

    /** @param {R.SplitRecord[]} splits */
    #splits(splits) {
        return splits.map(([lanes, at, state]) => ({ lanes, place: this.places[at - 1], state }));
    }

    /** @param {R.AnyRecord} record */
    #take(record) {
        switch (record[0]) {
            case "set":
                return this.#next.sets.push(record);
            case "read":
            case "write":
            case "atomic":
                return this.#access(record);
            case "bytes":
            case "unwritten":
                return this.#sighting(record);
            case "refused": {
                const [, array, lane, offset, writes] = record;
                const refusal = { array: this.arrays[array - 1], lane, offset, writes: writes > 0 };
                return this.#next.refusals.push(refusal);
            }
            case "step":
            case "barrier":
                return this.#deviceStep(record);
            case "copy":
            case "fill":
                return this.#hostStep(record);
            default:
                return this.#declare(record);
        }
    }

    /** @param {R.Declaration} record */
    #declare(record) {
        if (record[0] === "place") {
            const variables = record[3].flatMap((slot) => this.#variables.get(slot) ?? []);
            this.places.push({ file: this.data.files[record[1] - 1], line: record[2], variables });
        } else if (record[0] === "variable") {
            const [, slot, name, owner, depth, line, type] = record;
            this.#variables.set(slot, { slot, name, owner, depth, line, type: typeOf(type) });
        } else if (record[0] === "launch") {
            const [, number, kernel, grid, block, place, hasNames] = record;
            const rest = {
                place: this.places[place - 1],
                hasNames: hasNames > 0,
                arrays: new Map(),
            };
            this.launches.set(number, { number, kernel, grid, block, ...rest });
        } else if (record[0] === "array") {
            const [, name, space, bytes, [low, high], start, shape] = record;
            const address = (BigInt(high) << 32n) | BigInt(low);
            this.arrays.push({
                name,
                space,
                bytes,
                address,
                start,
                shape,
                extents: [],
                events: [],
            });
        } else if (record[0] === "cells") {
            Object.assign(this.arrays[record[1] - 1], {
                cell: typeOf(record[2]),
                extents: record[3],
            });
        } else if (record[0] === "argument") {
            this.#argument(record);
        } else {
            this.#block(record);
        }
    }

    /** @param {R.ArgumentRecord} record */
    #argument([, launch, number, name, offset]) {
        const [array, used] = [this.arrays[number - 1], this.launches.get(launch)?.arrays];
        array.name ||= offset ? "" : name;
        used?.set(array, [...(used.get(array) ?? []), ...(offset ? [] : [name])]);
    }

    /** @param {R.BlockRecord} record */
    #block([, number, index, warps, shared, splits]) {
        this.blocks.push({
            launch: /** @type {Launch} */ (this.launches.get(number)),
            index,
            warps,
            shared: shared.map((array) => this.arrays[array - 1]),
            start: splits.map((warp) => this.#splits(warp)),
            steps: splits.map(() => []),
            barriers: [],
        });
    }

    /** @param {R.AccessRecord} record */
    #access([kind, number, warp, lanes, row, bytes, numbers, cost, leastCost, base64 = ""]) {
        const [array, offsets] = [this.arrays[number - 1], expandRow(row, lanes)];
        const used = bitsOf(lanes).map((lane) => offsets[lane]);
        const [at, begin, end] = [this.steps.length, Math.min(...used), Math.max(...used) + bytes];
        /** @type {Access} */
        const access = {
            kind,
            at,
            begin,
            end,
            array,
            warp,
            lanes,
            offsets,
            bytes,
            numbers,
            cost,
            leastCost,
            base64,
        };
        array.events.push(access);
        this.#next.accesses.push(access);
    }

    /** @param {R.BytesRecord | R.UnwrittenRecord} record */
    #sighting(record) {
        const [at, begin, { events }] = [this.steps.length, record[2], this.arrays[record[1] - 1]];
        if (record[0] === "unwritten") {
            events.push({ kind: "unwritten", at, begin, end: begin + record[3] });
            return;
        }
        const [, , , base64, launch, block] = record;
        const padding = base64.endsWith("==") ? 2 : Number(base64.endsWith("="));
        const end = begin + (base64.length / 4) * 3 - padding;
        events.push({ kind: "bytes", at, begin, end, base64, launch, block });
    }

    /** @param {R.StepRecord | R.BarrierRecord} record */
    #deviceStep(record) {
        const [step, block] = [this.#next, this.blocks[record[1] - 1]];
        step.block = block;
        if (record[0] === "barrier") {
            Object.assign(step, {
                kind: "barrier",
                place: this.places[record[2] - 1],
                lanes: record[3],
            });
            block.barriers.push(step);
        } else {
            const [, , warp, place, lanes, after] = record;
            Object.assign(step, {
                warp,
                place: this.places[place - 1],
                lanes,
                after: this.#splits(after),
            });
            block.steps[warp].push(step);
        }
        for (const { array } of [...step.accesses, ...step.refusals])
            if (array && array.space !== "shared" && !block.launch.arrays.has(array))
                block.launch.arrays.set(array, []);
        this.#end(true);
    }

    /** @param {R.CopyRecord} record */
    #hostStep([kind, at, number, begin, bytes, from, fromOffset]) {
        const [array, place] = [this.arrays[number - 1], this.places[at - 1]];
        const source = { from: this.arrays[from - 1], fromOffset, isFill: kind === "fill" };
        /** @type {Copy} */
        const copy = {
            kind: "copy",
            at: this.steps.length,
            begin,
            end: begin + bytes,
            array,
            place,
            ...source,
        };
        // What was just seen of the array is this copy's result, so the copy goes before that.
        const seen = array.events.splice(this.#settled.get(array) ?? 0).filter((event) => {
            const isResult = event.at === copy.at && event.kind !== "copy";
            if (!isResult) array.events.push(event);
            return isResult;
        });
        this.#settled.set(array, array.events.push(copy, ...seen));
        const isShown = typeof place?.file.text === "string";
        if (isShown) Object.assign(this.#next, { kind: "host", place, copy });
        this.#end(isShown);
    }

    /** How many of each array's events there were after its last copy. */
    /** @type {Map<Memory, number>} */ #settled = new Map();

    /** @param {boolean} isShown */
    #end(isShown) {
        this.indexes.push(this.steps.length - Number(!isShown));
        if (!isShown) return;
        this.steps.push(this.#next);
        this.#next = this.#emptyStep();
    }
}

/**
 * The last of these steps, which are in order, that is not after `index`.
 * @param {Step[]} steps
 * @param {number} index
 * @returns {number} Its position among them, or -1.
 */
export function lastUpTo(steps, index) {
    let [low, high] = [-1, steps.length];
    while (high - low > 1) {
        const middle = (low + high) >> 1;
        if (steps[middle].index <= index) low = middle;
        else high = middle;
    }
    return low;
}

/** @type {(a: Place | undefined, b: Place | undefined) => boolean} */
export const sameLine = (a, b) => !!a && !!b && a.file === b.file && a.line === b.line;

/** @type {(event: MemoryEvent) => event is Access} */
export const isAccess = (event) => "lanes" in event;

/** @type {WeakMap<R.SourceFile, string[]>} */
const lines = new WeakMap();

/** @param {R.SourceFile} file */
export function linesOf(file) {
    const own = lines.get(file) ?? (file.text ?? "").replace(/\n$/, "").split("\n");
    lines.set(file, own);
    return own;
}
