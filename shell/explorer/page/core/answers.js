// The types of the server's answers. A "literal" is a value as a statement spells it.

/** @typedef {Record<number, string | null>} Names null for an entity that is gone */

/**
 * @typedef {object} Scene
 * @property {number} revision
 * @property {string} file
 * @property {boolean} read_only
 * @property {boolean} in_memory
 * @property {number} entities
 * @property {number} shelved
 * @property {string[]} components
 * @property {{ name: string, entities: number }[]} tags
 * @property {string | null} undo the label of the next step
 * @property {string | null} redo
 */

/**
 * @typedef {object} Row A forest's has only its id, place and children.
 * @property {number} id
 * @property {number} children
 * @property {string} [name]
 * @property {string} [class]
 * @property {boolean} [enabled]
 * @property {string[]} [tags]
 * @property {string[]} [components]
 * @property {number | null} [parent]
 * @property {number} [depth]
 * @property {string} [locator]
 */

/**
 * @typedef {object} Rows
 * @property {number} total
 * @property {number} first
 * @property {Row[]} rows
 * @property {number} [anchor]
 * @property {number[]} [opened]
 */

/**
 * @typedef {object} Value
 * @property {string} step from the value that holds it, such as `.hp` or `[2]`
 * @property {string} type
 * @property {string} control
 * @property {string} [text] its literal, unless that is very long
 * @property {number} [size]
 * @property {boolean} [optional]
 * @property {string} [blank] a literal for an optional that is not null
 * @property {string} [blank_part] and one for a new element
 * @property {string[]} [choices]
 * @property {Value[]} [parts]
 */

/** @typedef {{ total: number, links: { id: number, through?: string }[] }} Links */

/**
 * @typedef {object} Details
 * @property {number} revision
 * @property {string} name_text
 * @property {string} key
 * @property {boolean} static
 * @property {boolean} shelved
 * @property {(number | string)[]} world
 * @property {Links} members
 * @property {Links} owners
 * @property {Links} referrers
 * @property {Links} ancestors the nearest first
 * @property {{ name: string, parts: Value[] }[]} values
 * @property {Names} names
 * @typedef {Required<Row> & Details} Entity
 */

/**
 * @typedef {object} Commit
 * @property {number} revision
 * @property {string} token
 * @property {number} time
 * @property {string} origin
 * @property {string} label
 * @property {string} summary
 * @property {{ kind: string, subject: string, first: number, count: number }[]} changes
 * @property {boolean} partial there are more changes than those
 */

/**
 * @typedef {object} Result
 * @property {string[]} [columns]
 * @property {string[][]} [rows] literals
 * @property {boolean} [more]
 * @property {number[]} [matches] runs of ids
 * @property {Names} [names]
 * @property {number} [changed] only from a change
 * @property {number | null} [created]
 * @property {string} [now] the literal of what was checked
 * @property {number} [revision]
 */

/**
 * @typedef {object} Picture
 * @property {number} count
 * @property {string} plane
 * @property {boolean} upwards
 * @property {string} remark
 * @property {{ name: string, count: number }[]} legend
 * @property {boolean} graded
 */

/**
 * @typedef {object} Difference
 * @property {string} kind
 * @property {number | null} id
 * @property {string} locator
 * @property {string} subject
 * @property {string} field
 * @property {string} old
 * @property {string} new
 */

/**
 * @typedef {object} History
 * @property {boolean} kept
 * @property {(Difference & Pick<Commit, "revision" | "time" | "origin" | "label">)[]} changes
 * @property {number} older the revision to go on from, or 0
 * @property {Names} names
 */

/** @typedef {{ user_version: number, meta: { name: string, value: string }[] }} Meta */
/** @typedef {Meta & { revision: number, entities: number, time: number }} Save */
/** @typedef {{ text: string, kind: string }} Completion */

/**
 * @typedef {object} Routes
 * @property {{ revision: number, reset: boolean, commits: Commit[], names: Names }} commits
 * @property {{ save: Save, differences: Difference[], more: boolean }} compare
 * @property {{ start: number, items: Completion[] }} complete
 * @property {{ rows: Row[] }} entities
 * @property {Entity} entity
 * @property {History} history
 * @property {Picture} map
 * @property {Meta} meta
 * @property {Result} query
 * @property {{}} redo
 * @property {Scene} scene
 * @property {Rows} tree
 * @property {{}} undo
 */

export {};
