// How an array is cut into cells and rows, and what its cells are called.
/** @import { Memory, Type } from "steps/run.js" */
import { isAccess } from "steps/run.js";

/**
 * @typedef {object} Shape
 * @property {Type} cell
 * @property {number} count
 * @property {number} columns 0 for a plain array.
 * @property {boolean} isPicture
 * @property {number[]} extents As declared; empty for memory behind a pointer to numbers.
 */

/** @type {Record<string, string>} */
const NUMBER_NAMES = {
    i4: "int",
    u4: "unsigned",
    u1: "byte",
    f4: "float",
    f8: "double",
    h2: "half",
};

/** @type {(kind: string, bytes: number) => Type} */
const numberType = (kind, bytes) => ({
    name: NUMBER_NAMES[kind + bytes] ?? `${8 * bytes}-bit`,
    bytes,
    fields: [{ path: "", kind, offset: 0, bytes }],
    isCut: false,
});

/** @type {Type} */
const PIXEL = {
    name: "float4",
    bytes: 16,
    fields: [..."xyzw"].map((name, i) => ({
        path: `.${name}`,
        kind: "f",
        offset: 4 * i,
        bytes: 4,
    })),
    isCut: false,
};

/**
 * The tests know an array best, unless they hold records as bare numbers. A kernel that takes
 * floats four at a time does not make them records. With neither, the first access decides.
 * @param {Memory} array
 */
function cellOf({ shape, cell, events }) {
    const isRecord = cell && cell.fields.length > 1 && !/^_*[a-z]+\d$/.test(cell.name);
    if (shape?.[3]) return PIXEL;
    if (shape && (shape[2] || !isRecord)) return numberType(shape[0], shape[1]);
    if (cell?.bytes) return cell;
    const access = events.find(isAccess);
    if (access?.numbers === "h") return numberType("h", 2);
    return numberType(access?.numbers ?? "i", access && access.bytes <= 8 ? access.bytes : 4);
}

/** @type {WeakMap<Memory, Shape>} */
const shapes = new WeakMap();

/** @param {Memory} array */
export function shapeOf(array) {
    let shape = shapes.get(array);
    if (!shape) {
        const cell = cellOf(array);
        const extents = cell === array.cell ? array.extents : [];
        const columns = array.shape?.[2] || (extents.length > 1 ? extents[extents.length - 1] : 0);
        const count = Math.floor(array.bytes / cell.bytes);
        shape = { cell, count, columns, isPicture: cell === PIXEL, extents };
        shapes.set(array, shape);
    }
    return shape;
}

/** @type {(array: Memory) => string} */
export const nameOf = (array) => array.name || "unnamed";

/** @type {(array: Memory, offset: number) => number} */
export const cellAt = (array, offset) => Math.floor(offset / shapeOf(array).cell.bytes);

/**
 * As the source would write it.
 * @param {Memory} array
 * @param {number} index It may lie outside.
 */
export function cellName(array, index) {
    const { extents, count } = shapeOf(array);
    if (array.cell && !array.extents.length && count === 1 && index === 0) return nameOf(array);
    const subscripts = [];
    let rest = index;
    for (const extent of index < 0 ? [] : extents.slice(1).reverse()) {
        subscripts.unshift(rest % extent);
        rest = Math.floor(rest / extent);
    }
    return `${nameOf(array)}[${[rest, ...subscripts].join("][")}]`;
}

/**
 * The same, with its row and column if its name does not give them.
 * @param {Memory} array
 * @param {number} index
 */
export function longCellName(array, index) {
    const { columns, extents, isPicture } = shapeOf(array);
    if (!columns || extents.length > 1) return cellName(array, index);
    const [row, column] = [Math.floor(index / columns), index % columns];
    const where = isPicture ? `pixel (${column}, ${row})` : `row ${row}, column ${column}`;
    return `${cellName(array, index)}, ${where}`;
}

/**
 * Such as "float[32][33]".
 * @param {Memory} array
 */
export function typeText(array) {
    const { cell, count, columns, extents, isPicture } = shapeOf(array);
    const name = cell.name || (cell.fields[0]?.kind === "p" ? "pointer" : "struct");
    if (isPicture) return `${columns} × ${count / columns} pixels`;
    if (array.cell && !array.extents.length && count === 1) return name;
    if (extents[0]) return `${name}[${extents.join("][")}]`;
    return columns ? `${name}[${Math.ceil(count / columns)}][${columns}]` : `${name}[${count}]`;
}
