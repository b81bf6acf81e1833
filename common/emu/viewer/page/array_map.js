// A small picture of an array that is too large for its table, with the table's place in it.
/** @import { Contents } from "steps/memory.js" */
/** @import { Memory } from "steps/run.js" */
import { contentsAt, WRITTEN } from "steps/memory.js";
import { shapeOf } from "steps/shapes.js";

/**
 * @typedef {{row: number, column: number, rows: number, columns: number}} Area
 * @typedef {{reads: number[], writes: number[]}} Touch The threads that touch one cell.
 */

const SIDE = 128; // Of a matrix's map: at most so many cells, in about so many pixels.
const STRIP_COLUMNS = 256;
const STRIP_ROWS = 8;

// Not recorded, never written, and written. Reads and writes are darker than all three.
const GREYS = [
    [246, 248, 250],
    [255, 255, 255],
    [200, 208, 216],
];
const READ = "#2f7de1";
const WRITE = "#5c2700";

/**
 * @param {Contents} contents
 * @param {number} index
 * @returns {number[] | undefined} Red, green and blue, if it is a pixel that has been written.
 */
export function colourOf(contents, index) {
    if (contents.stateOf(index) !== WRITTEN) return undefined;
    const at = contents.offsetOf(index);
    return [0, 4, 8].map(
        (part) => Math.round(255 * contents.view.getFloat32(at + part, true)) || 0,
    );
}

export class ArrayMap {
    canvas = document.createElement("canvas");
    /** @type {Area} */ area = { row: 0, column: 0, rows: 1, columns: 1 };
    pitch = 1; // The array's cells to a row.
    scale = [1, 1];

    /**
     * @param {Memory} array
     * @param {(index: number) => void} choose
     */
    constructor(array, choose) {
        this.array = array;
        this.canvas.className = "map";
        this.canvas.ariaHidden = "true";
        this.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
            const row = this.area.row + Math.floor(offsetY / this.scale[1]);
            const column = this.area.column + Math.floor(offsetX / this.scale[0]);
            choose(Math.min(row * this.pitch + column, shapeOf(array).count - 1));
        });
    }

    /**
     * Chooses the cells to show, around one.
     * @param {number} columns 0 for a plain array.
     * @param {number} around
     * @param {number} width That there is room for, in pixels.
     */
    place(columns, around, width) {
        const { count } = shapeOf(this.array);
        this.pitch = columns || Math.min(count, STRIP_COLUMNS);
        const [most, rows] = [columns ? SIDE : STRIP_ROWS, Math.ceil(count / this.pitch)];
        const [y, x] = [Math.floor(around / this.pitch), around % this.pitch];
        const [row, column] = [y - (y % most), columns ? x - (x % SIDE) : 0];
        const across = columns ? Math.min(columns - column, SIDE) : this.pitch;
        this.area = { row, column, rows: Math.min(rows - row, most), columns: across };
        const square = Math.min(
            Math.floor((SIDE + 8) / Math.min(Math.max(columns, rows), SIDE)),
            8,
        );
        const wide = shapeOf(this.array).isPicture
            ? square
            : Math.min(Math.floor((SIDE + 8) / across), 8);
        this.scale = columns
            ? [Math.max(wide, square), square]
            : [width / across, rows > 1 ? 4 : 10];
        this.canvas.width = across * this.scale[0];
        this.canvas.height = this.area.rows * this.scale[1];
    }

    /** @param {number} step */
    #background(step) {
        const { row, column, rows, columns } = this.area;
        const { count, isPicture } = shapeOf(this.array);
        const image = new ImageData(columns, rows);
        // Rows that lie far apart are fetched one by one.
        const together = this.pitch <= 4 * STRIP_COLUMNS ? rows : 1;
        for (let top = 0; top < rows; top += together) {
            const first = (row + top) * this.pitch + column;
            const contents = contentsAt(
                this.array,
                step,
                first,
                (together - 1) * this.pitch + columns,
            );
            for (let i = 0; i < together * columns; i++) {
                const index = first + Math.floor(i / columns) * this.pitch + (i % columns);
                const [red, green, blue] =
                    (isPicture && colourOf(contents, index)) || GREYS[contents.stateOf(index)];
                const at = 4 * (top * columns + i);
                image.data[at] = red;
                image.data[at + 1] = green;
                image.data[at + 2] = blue;
                image.data[at + 3] = index < count ? 255 : 0;
            }
        }
        return image;
    }

    /** @param {number} index */
    #boxOf(index) {
        const [x, y] = [
            (index % this.pitch) - this.area.column,
            Math.floor(index / this.pitch) - this.area.row,
        ];
        return /** @type {const} */ ([
            x * this.scale[0],
            y * this.scale[1],
            this.scale[0],
            this.scale[1],
        ]);
    }

    /**
     * @param {number} step
     * @param {Map<number, Touch>} touches
     * @param {[first: number, last: number]} shown The table's corners.
     */
    draw(step, touches, [first, last]) {
        const pen = this.canvas.getContext("2d");
        if (!pen) return;
        const [{ columns, rows }, { width, height }] = [this.area, this.canvas];
        const small = new OffscreenCanvas(columns, rows);
        small.getContext("2d")?.putImageData(this.#background(step), 0, 0);
        pen.imageSmoothingEnabled = false;
        pen.drawImage(small, 0, 0, width, height);
        for (const [index, { writes }] of shapeOf(this.array).isPicture ? [] : touches) {
            pen.fillStyle = writes.length ? WRITE : READ;
            pen.fillRect(...this.#boxOf(index));
        }
        const [[left, top], [right, bottom, across, down]] = [
            this.#boxOf(first),
            this.#boxOf(last),
        ];
        const end = right < left ? width : right + across;
        pen.strokeRect(
            left + 0.5,
            top + 0.5,
            end - left - 1,
            (right < left ? top : bottom) + down - top - 1,
        );
    }
}
