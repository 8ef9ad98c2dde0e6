// Usage: node needed.js TYPESCRIPT ROOT < renames.json
// Each rename has disputed places, which findReferences does not list. This prints those that the type checker needs
// all the same: a rename that leaves them out has more errors about the name.
const crypto = require("crypto");
const fs = require("fs");
const path = require("path");
const [typescript, root] = process.argv.slice(2);
const ts = require(typescript);

/** @typedef {{Path: string, Line: number, Column: number}} Place */
/** @typedef {{Name: string, Holder: string, Places: Place[], Disputed: Place[]}} Rename */

const edits = new Map();
const { service } = require("./project").open(ts, root, edits);
const { service: unedited } = require("./project").open(ts, root);
const original = unedited.getProgram();
original.getTypeChecker(); // This gives the nodes their parents.
const newName = "renamedByBenchmark";

/** @type {(place: Place) => string} */
const fileOf = (place) => path.join(root, place.Path);

/** @type {(place: Place) => import("typescript").Node} */
function nodeAt({ Path, Line, Column }) {
  const source = original.getSourceFile(path.join(root, Path));
  const start = source.getPositionOfLineAndCharacter(Line - 1, 0);
  const before = Buffer.from(source.text.slice(start, start + Column)).subarray(0, Column - 1).toString();
  return ts.getTokenAtPosition(source, start + before.length);
}

/** @type {(node: import("typescript").Node, rename: Rename) => string} */
function respell(node, { Name, Holder }) {
  const { parent } = node;
  const inPattern = ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && !parent.propertyName;
  if (parent.name !== node || !(inPattern || ts.isShorthandPropertyAssignment(parent))) return newName;
  return Holder ? `${newName}: ${Name}` : `${Name}: ${newName}`;
}

/** @type {(places: Place[], omitted: Place[]) => Place[]} */
const without = (places, omitted) => places.filter((place) => !omitted.includes(place));

/** @type {(places: Place[]) => string[]} */
const filesOf = (places) => [...new Set(places.map(fileOf))];

/** @type {(rename: Rename, renamed: Place[]) => void} */
function apply(rename, renamed) {
  edits.clear();
  for (const node of renamed.map(nodeAt).sort((a, b) => b.end - a.end)) {
    const { fileName, text: unchanged } = node.getSourceFile();
    const text = edits.get(fileName) ?? unchanged;
    edits.set(fileName, text.slice(0, node.getStart()) + respell(node, rename) + text.slice(node.end));
  }
  // An error that a test expects would hide the one that is sought.
  for (const file of filesOf([...rename.Places, ...rename.Disputed])) {
    edits.set(file, (edits.get(file) ?? ts.sys.readFile(file)).replaceAll("@ts-expect-error", ""));
  }
}

// Each member of a family gives the same rename, so most checks are asked for again.
const checked = new Map();

/**
 * Gives the line of each error about the name that a file has once some places are renamed.
 * @type {(rename: Rename, renamed: Place[], file: string) => number[]}
 */
function errorLines(rename, renamed, file) {
  const places = renamed.map(({ Path, Line, Column }) => `${Path}:${Line}:${Column}`).sort();
  const key = crypto.hash("sha256", JSON.stringify([file, !rename.Holder, places]));
  if (!checked.has(key)) {
    apply(rename, renamed);
    const errors = service.getSemanticDiagnostics(file).filter(({ messageText }) => {
      const message = ts.flattenDiagnosticMessageText(messageText, " ");
      return message.includes(`'${rename.Name}'`) || message.includes(`'${newName}'`);
    });
    checked.set(key, errors.map((error) => error.file.getLineAndCharacterOfPosition(error.start).line + 1));
  }
  return checked.get(key);
}

/**
 * Reports whether leaving some places out of a rename adds an error in a file, on one of some lines if they are given.
 * @type {(rename: Rename, renamed: Place[], omitted: Place[], file: string, lines?: number[]) => boolean}
 */
function breaks(rename, renamed, omitted, file, lines) {
  const count = (places) => errorLines(rename, places, file).filter((line) => lines?.includes(line) ?? true).length;
  const errors = count(without(renamed, omitted));
  return errors > 0 && errors > count(renamed);
}

/**
 * Gives a place with those of its references that are among some places.
 * @type {(subject: Place, places: Place[]) => Place[]}
 */
function withReferences(subject, places) {
  const references = unedited.getReferencesAtPosition(fileOf(subject), nodeAt(subject).getStart()) ?? [];
  const isAt = (place) => (reference) => reference.fileName === fileOf(place) && reference.textSpan.start === nodeAt(place).getStart();
  return places.filter((place) => place === subject || references.some(isAt(place)));
}

/** @type {(place: Place) => boolean} */
function isDeclaration(place) {
  const node = nodeAt(place);
  const { parent } = node;
  return parent.name === node && (ts.isTypeElement(parent) || ts.isInterfaceDeclaration(parent) || ts.isClassLike(parent.parent));
}

/**
 * Gives the lines where the compiler reports that a place no longer fits. For a member of a class, that may be the class's name.
 * @type {(place: Place) => number[]}
 */
function linesOf(place) {
  const holder = nodeAt(place).parent.parent;
  if (!isDeclaration(place) || !ts.isClassLike(holder) || !holder.name) return [place.Line];
  return [place.Line, holder.getSourceFile().getLineAndCharacterOfPosition(holder.name.getStart()).line + 1];
}

/**
 * Accepts the declarations that are needed, and gives those that are not. Each comes with its own uses, since they would
 * vouch for each other. Leaving them out together must break a place that is already accepted.
 * @type {(rename: Rename, accepted: Place[]) => Place[]}
 */
function settleDeclarations(rename, accepted) {
  const all = [...rename.Places, ...rename.Disputed];
  const breaksAccepted = (group) =>
    filesOf(accepted).some((file) => breaks(rename, all, group, file, accepted.filter((place) => fileOf(place) === file).flatMap(linesOf)));
  for (;;) {
    const known = accepted.length;
    const rejected = [];
    for (const declaration of rename.Disputed.filter(isDeclaration)) {
      if (accepted.includes(declaration)) continue;
      const group = withReferences(declaration, without(all, accepted));
      (breaksAccepted(group) ? accepted : rejected).push(...group);
    }
    if (accepted.length === known) return rejected;
  }
}

/**
 * Accepts the uses that are needed. Most have an error on their own line when all are left out, which takes one check.
 * @type {(rename: Rename, accepted: Place[], uses: Place[]) => void}
 */
function settleUses(rename, accepted, uses) {
  const all = [...accepted, ...uses];
  const isAlone = (use) => !uses.some((other) => other !== use && other.Path === use.Path && other.Line === use.Line);
  const broken = uses.filter((use) => isAlone(use) && breaks(rename, all, uses, fileOf(use), [use.Line]));
  accepted.push(...broken);
  // A key and the code that reads it would vouch for each other too.
  const others = without(uses, broken);
  const isNeeded = (use) => breaks(rename, all, [use], fileOf(use)) && breaks(rename, all, withReferences(use, others), fileOf(use));
  accepted.push(...others.filter(isNeeded));
}

/** @type {(rename: Rename) => Place[]} */
function neededIn(rename) {
  const accepted = [...rename.Places];
  const rejected = settleDeclarations(rename, accepted);
  settleUses(rename, accepted, without(rename.Disputed, [...accepted, ...rejected]));
  return without(accepted, rename.Places);
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(neededIn)));
