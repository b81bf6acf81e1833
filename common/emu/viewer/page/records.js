// What the page is given: the records of models/steps/, and what viewer/writer.py adds to them.
// Files, places, arrays and blocks are numbered from 1 as they come, and 0 stands for none.

/**
 * @typedef {number | number[]} Row A word for each of some lanes; see expandRow.
 * @typedef {[lanes: number, place: number, state: number]} SplitRecord
 * @typedef {[path: string, kind: string, offset: number, bytes: number]} FieldRecord
 * @typedef {[name: string, bytes: number, fields: FieldRecord[], isCut: number]} TypeRecord
 * @typedef {[kind: string, bytes: number, columns: number, isPicture: number]} ShapeRecord
 *
 * @typedef {["place", file: number, line: number, variables: number[]]} PlaceRecord
 * @typedef {["variable", slot: number, name: string, owner: string, depth: number, line: number,
 *     type: TypeRecord]} VariableRecord
 * @typedef {["launch", number: number, kernel: string, grid: number[], block: number[],
 *     place: number, hasNames: number]} LaunchRecord
 * @typedef {["block", launch: number, index: number, warps: number, shared: number[],
 *     splits: SplitRecord[][]]} BlockRecord
 * @typedef {["array", name: string, space: string, bytes: number, address: number[], start: number,
 *     shape?: ShapeRecord]} ArrayRecord
 * @typedef {["cells", array: number, type: TypeRecord, extents: number[]]} CellsRecord
 * @typedef {["argument", launch: number, array: number, name: string, offset: number]} ArgumentRecord
 *
 * @typedef {["bytes", array: number, offset: number, base64: string, launch: number,
 *     block: number]} BytesRecord What lies there now, and who wrote it; launch 0 is the host.
 * @typedef {["unwritten", array: number, offset: number, bytes: number]} UnwrittenRecord
 * @typedef {["read" | "write" | "atomic", array: number, warp: number, lanes: number, offsets: Row,
 *     bytes: number, kind: string, cost: number, leastCost: number, base64?: string]} AccessRecord
 * @typedef {["refused", array: number, lane: number, offset: number, writes: number]} RefusedRecord
 * @typedef {["set", slot: number, lanes: number, low: Row, high?: Row]} SetRecord
 *
 * These three end a step.
 * @typedef {["step", block: number, warp: number, place: number, lanes: number,
 *     after: SplitRecord[]]} StepRecord
 * @typedef {["barrier", block: number, place: number, warps: number]} BarrierRecord
 * @typedef {["copy" | "fill", place: number, array: number, offset: number, bytes: number,
 *     from: number, fromOffset: number]} CopyRecord
 *
 * @typedef {PlaceRecord | VariableRecord | LaunchRecord | BlockRecord | ArrayRecord | CellsRecord
 *     | ArgumentRecord} Declaration
 * @typedef {Declaration | BytesRecord | UnwrittenRecord | AccessRecord | RefusedRecord | SetRecord
 *     | StepRecord | BarrierRecord | CopyRecord} AnyRecord
 */

/**
 * @typedef {{block: number, thread: number}} Party
 *
 * @typedef {object} Finding As in viewer/recording.py.
 * @property {string} kind
 * @property {string} severity
 * @property {number} place
 * @property {string} message
 * @property {number} other_place
 * @property {string} other_message
 * @property {string} fix
 * @property {string} detail
 * @property {number} launch
 * @property {number} step
 * @property {Party[]} parties
 * @property {[array: number, offset: number] | null} cell
 *
 * @typedef {{name: string, text: string | null}} SourceFile
 *
 * @typedef {object} PageData
 * @property {string} title
 * @property {string} command
 * @property {boolean} isMake
 * @property {string[]} notes
 * @property {{launches: string[], blocks: string[], warps: string[], first_step: number}} window
 * @property {{launches: number, blocks: number} | null} totals Null if the program was killed.
 * @property {boolean} isCut
 * @property {SourceFile[]} files
 * @property {Finding[]} findings
 * @property {AnyRecord[]} records
 */

export const WARP_SIZE = 32;

/** @type {(mask: number, bit: number) => boolean} */
export const hasBit = (mask, bit) => ((mask >>> bit) & 1) === 1;

/** @param {number} mask */
export function bitsOf(mask) {
    const bits = [];
    for (let rest = mask | 0; rest; rest &= rest - 1) bits.push(31 - Math.clz32(rest & -rest));
    return bits;
}

/**
 * Undoes steps_put_row. Lanes that take no part get 0.
 * @param {Row} row
 * @param {number} mask
 */
export function expandRow(row, mask) {
    const words = new Uint32Array(WARP_SIZE);
    const lanes = bitsOf(mask);
    lanes.forEach((lane, i) => {
        if (typeof row === "number") words[lane] = row;
        else words[lane] = row.length < lanes.length ? row[0] + lane * row[1] : row[i];
    });
    return words;
}

/** @param {string} base64 */
export function decode(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
}
