// Usage: node references.js TYPESCRIPT ROOT COUNT
// Prints the TypeScript compiler's references to COUNT declarations under ROOT/src, as JSON.
const path = require("path");
const [typescript, root, count] = process.argv.slice(2);
const ts = require(typescript);

const { files, service } = require("./project").open(ts, root);

const places = new Map(); // of each identifier, by file and offset
const declarations = [];
for (const file of files) {
  const source = service.getProgram().getSourceFile(file);
  const placeOf = (node) => {
    const { line, character } = source.getLineAndCharacterOfPosition(node.getStart());
    const column = Buffer.byteLength(source.text.slice(node.getStart() - character, node.getStart()));
    return { Path: path.relative(root, file), Line: line + 1, Column: column + 1 };
  };
  const visit = (node) => {
    if (ts.isMemberName(node)) places.set(`${file}:${node.getStart()}`, { name: node.text, place: placeOf(node) });
    ts.forEachChild(node, visit);
  };
  visit(source);
  const add = (node, holder) => {
    if (node.name && ts.isMemberName(node.name) && !ts.isModuleDeclaration(node)) declarations.push({ file, name: node.name, holder });
  };
  for (const statement of source.statements) {
    for (const node of statement.declarationList?.declarations ?? [statement]) add(node, "");
    for (const member of statement.members ?? statement.type?.members ?? []) add(member, statement.name?.text ?? "");
  }
}

const step = Math.max(1, declarations.length / count);
const Symbols = [];
for (let i = 0; i < declarations.length; i += step) {
  const { file, name, holder } = declarations[Math.floor(i)];
  // An interface and a constant of one name are one symbol, which a single import brings in.
  const merged = service.getProgram().getTypeChecker().getSymbolAtLocation(name)?.declarations ?? [name.parent];
  const groups = merged.flatMap((each) => service.findReferences(each.getSourceFile().fileName, (each.name ?? each).getStart()) ?? []);
  const references = groups.flatMap((group) => group.references);
  const found = new Set(references.map((r) => places.get(`${r.fileName}:${r.textSpan.start}`)));
  const Places = [...found].filter((each) => each?.name === name.text).map((each) => each.place);
  Symbols.push({ Name: name.text, Holder: holder, Declared: places.get(`${file}:${name.getStart()}`).place, Places });
}
console.log(JSON.stringify({ Symbols, Checked: files.map((file) => path.relative(root, file)) }));
