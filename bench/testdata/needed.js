// Usage: node needed.js TYPESCRIPT ROOT < renames.json
// Each rename has disputed places, which findReferences does not list. This prints those that the type checker needs
// all the same: with every other place renamed, leaving one out adds an error about the name.
const fs = require("fs");
const path = require("path");
const [typescript, root] = process.argv.slice(2);
const ts = require(typescript);

/** @typedef {{Path: string, Line: number, Column: number}} Place */
/** @typedef {{Name: string, Holder: string, Places: Place[], Disputed: Place[]}} Rename */

const edits = new Map();
const { service } = require("./project").open(ts, root, edits);
const original = service.getProgram();
const newName = "renamedByBenchmark";
const anyLine = 0;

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

/** @type {(rename: Rename, renamed: Place[], watched: Place[]) => number} */
function countErrors(rename, renamed, watched) {
  edits.clear();
  for (const node of renamed.map(nodeAt).sort((a, b) => b.end - a.end)) {
    const { fileName, text: unchanged } = node.getSourceFile();
    const text = edits.get(fileName) ?? unchanged;
    edits.set(fileName, text.slice(0, node.getStart()) + respell(node, rename) + text.slice(node.end));
  }
  const files = [...new Set(watched.map(fileOf))];
  // An error that a test expects would hide the one that is sought.
  for (const file of files) edits.set(file, (edits.get(file) ?? ts.sys.readFile(file)).replaceAll("@ts-expect-error", ""));
  const errors = files.flatMap((file) => service.getSemanticDiagnostics(file));
  return errors.filter(({ file, start, messageText }) => {
    const message = ts.flattenDiagnosticMessageText(messageText, " ");
    const line = file.getLineAndCharacterOfPosition(start).line + 1;
    const isWatched = watched.some((place) => fileOf(place) === file.fileName && [line, anyLine].includes(place.Line));
    return isWatched && (message.includes(`'${rename.Name}'`) || message.includes(`'${newName}'`));
  }).length;
}

/**
 * Gives a declaration with those of its references that are among some places.
 * @type {(declaration: Place, places: Place[]) => Place[]}
 */
function withReferences(declaration, places) {
  edits.clear();
  const references = service.getReferencesAtPosition(fileOf(declaration), nodeAt(declaration).getStart()) ?? [];
  const isAt = (place) => (reference) => reference.fileName === fileOf(place) && reference.textSpan.start === nodeAt(place).getStart();
  return places.filter((place) => place === declaration || references.some(isAt(place)));
}

/** @type {(place: Place) => boolean} */
function isDeclaration(place) {
  const node = nodeAt(place);
  const { parent } = node;
  return parent.name === node && (ts.isTypeElement(parent) || ts.isInterfaceDeclaration(parent) || ts.isClassLike(parent.parent));
}

/** @type {(rename: Rename) => Place[]} */
function neededIn(rename) {
  const accepted = [...rename.Places];
  const open = () => rename.Disputed.filter((place) => !accepted.includes(place));
  const breaks = (places, omitted, watched) => {
    const others = places.filter((place) => !omitted.includes(place));
    return countErrors(rename, others, watched) > countErrors(rename, places, watched);
  };
  // A declaration and its own uses would vouch for each other, so they are left out together, and must break an accepted line.
  const groups = () => open().filter(isDeclaration).map((declaration) => withReferences(declaration, open()));
  const nextGroup = () => groups().find((group) => breaks([...accepted, ...open()], group, accepted));
  for (let group = nextGroup(); group; group = nextGroup()) accepted.push(...group);

  const rejected = groups().flat();
  const uses = open().filter((place) => !rejected.includes(place));
  const neededUses = uses.filter((place) => breaks([...accepted, ...uses], [place], [{ ...place, Line: anyLine }]));
  return [...accepted.slice(rename.Places.length), ...neededUses];
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(neededIn)));
