// Makes elements. Strings go in only as text, so nothing from a program can become markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function make(tag, classes, ...children) {
    const element = document.createElement(tag);
    if (classes) element.className = classes;
    return fill(element, ...children);
}

/**
 * @template {HTMLElement} Element
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
    element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
    return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [classes]
 */
export function button(label, action, classes = "") {
    const element = make("button", classes, label);
    element.type = "button";
    element.addEventListener("click", action);
    return element;
}

/**
 * @template {HTMLElement} Element
 * @param {string} id
 * @param {new () => Element} type
 */
export function byId(id, type) {
    const element = document.getElementById(id);
    if (!(element instanceof type)) throw new Error(`the page has no ${id}`);
    return element;
}

/**
 * Scrolls one panel, and never the page, until a part of it can be seen.
 * @param {HTMLElement} panel
 * @param {HTMLElement} part
 * @param {number} [margin]
 */
export function bringIntoView(panel, part, margin = 0) {
    const [outer, inner] = [panel.getBoundingClientRect(), part.getBoundingClientRect()];
    const [above, below] = [outer.top + margin - inner.top, inner.bottom + margin - outer.bottom];
    if (above > 0) panel.scrollTop -= above;
    else if (below > 0) panel.scrollTop += Math.min(below, -above);
}
