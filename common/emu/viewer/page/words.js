// Numbers, threads and ranges as text, spelled as findings spell them.
/** @import { Field, Launch, Place } from "steps/run.js" */

// Floats that stand several to a line.
export const FIELD_DIGITS = 5;

// What the emulator puts in fresh memory and variables; see device/junk.h.
const JUNK = 0x7b7b7b7b7b7b7b7bn;

/** @type {(number: number) => string} */
export const grouped = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) =>
    `${grouped(count)} ${count === 1 ? one : many}`;

/** @type {(size: number[]) => number} */
export const volume = (size) => size.reduce((product, side) => product * side, 1);

/**
 * A thread in its block, or a block in its grid: "5", or "(5,1)".
 * @param {number} index
 * @param {number[]} size
 */
export function coordinates(index, size) {
    const [x, y] = [index % size[0], Math.floor(index / size[0]) % size[1]];
    if (size[2] > 1) return `(${x},${y},${Math.floor(index / size[0] / size[1])})`;
    return size[1] > 1 ? `(${x},${y})` : String(x);
}

/** @type {(size: number[]) => string} */
const extent = (size) =>
    size[2] > 1 ? `(${size.join(",")})` : size[1] > 1 ? `(${size[0]},${size[1]})` : String(size[0]);

/** @type {(launch: Launch) => string} */
export const launchText = (launch) =>
    `${launch.kernel}<<<${extent(launch.grid)}, ${extent(launch.block)}>>>`;

/** @type {(launch: Launch, block: number, thread: number) => string} */
export const threadText = (launch, block, thread) =>
    `thread ${coordinates(thread, launch.block)} of block ${coordinates(block, launch.grid)}`;

/** @type {(place: Place | undefined) => string} */
export const lineText = (place) => (place ? `line ${place.line}` : "an unknown line");

/**
 * Rising numbers, as "0–3, 8" or "1, 3, … 31".
 * @param {number[]} numbers
 */
export function ranges(numbers) {
    const stride = numbers[1] - numbers[0];
    if (numbers.length > 4 && stride > 1 && numbers.every((n, i) => n === numbers[0] + i * stride))
        return `${numbers[0]}, ${numbers[1]}, … ${numbers.at(-1)}`;
    const starts = numbers.filter((n, i) => numbers[i - 1] !== n - 1);
    const ends = numbers.filter((n, i) => numbers[i + 1] !== n + 1);
    const parts = starts.map((start, i) =>
        start === ends[i] ? `${start}` : `${start}–${ends[i]}`,
    );
    return (parts.length > 5 ? [...parts.slice(0, 3), `… ${parts.at(-1)}`] : parts).join(", ");
}

/** @type {(noun: string, numbers: number[]) => string} */
export const listed = (noun, numbers) =>
    `${noun}${numbers.length === 1 ? "" : "s"} ${ranges(numbers)}`;

/** @param {number} bits */
function halfOf(bits) {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
    if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
    return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/**
 * @param {DataView} view
 * @param {number} at
 * @param {Field} field A float of any format.
 */
export function realAt(view, at, field) {
    if (field.kind === "h") return halfOf(view.getUint16(at, true));
    if (field.kind === "g")
        return new Float32Array(Uint32Array.of(view.getUint16(at, true) << 16).buffer)[0];
    return field.bytes === 8 ? view.getFloat64(at, true) : view.getFloat32(at, true);
}

/**
 * @param {DataView} view
 * @param {number} at
 * @param {number} bytes
 */
export function bitsAt(view, at, bytes) {
    let bits = 0n;
    for (let i = bytes - 1; i >= 0; i--) bits = (bits << 8n) | BigInt(view.getUint8(at + i));
    return bits;
}

/**
 * With `digits` at most, or else with the fewest that tell it from its neighbours.
 * @param {number} value
 * @param {Field} field
 * @param {number} [digits]
 */
function realText(value, field, digits) {
    if (!Number.isFinite(value)) return String(value).replace("Infinity", "inf");
    if (field.bytes === 8 && !digits) return String(value);
    let shown = digits ?? (field.bytes === 2 ? 5 : 1);
    if (!digits && field.bytes === 4)
        while (shown < 9 && Math.fround(Number(value.toPrecision(shown))) !== value) shown++;
    const rounded = Number(value.toPrecision(shown));
    const isExtreme = rounded !== 0 && (Math.abs(rounded) >= 1e7 || Math.abs(rounded) < 1e-4);
    if (Number.isInteger(value) && !isExtreme) return String(value);
    return isExtreme ? rounded.toExponential().replace("e+", "e") : String(rounded);
}

/**
 * @param {DataView} view
 * @param {number} at Where the field itself begins.
 * @param {Field} field
 * @param {number} [digits]
 */
export function fieldText(view, at, field, digits) {
    if (field.bytes >= 4 && bitsAt(view, at, field.bytes) === BigInt.asUintN(8 * field.bytes, JUNK))
        return "junk";
    if ("fhg".includes(field.kind)) return realText(realAt(view, at, field), field, digits);
    const bits = bitsAt(view, at, field.bytes);
    if (field.kind === "b") return bits ? "true" : "false";
    if (field.kind === "x" || field.kind === "p") return `0x${bits.toString(16)}`;
    return String(field.kind === "i" ? BigInt.asIntN(8 * field.bytes, bits) : bits);
}
