const path = require("path");

/**
 * Opens the files under root/src in a language service. The files in edits stand in for those on disk.
 * @param {typeof import("typescript")} ts
 * @param {string} root
 * @param {Map<string, string>} edits
 */
exports.open = (ts, root, edits = new Map()) => {
  const files = ts.sys.readDirectory(path.join(root, "src"), [".ts", ".tsx"]);
  // A package may import itself by name, which its tsconfig would lead to the source.
  const { name: own } = JSON.parse(ts.sys.readFile(path.join(root, "package.json")) ?? "{}");
  const paths = { [own]: [path.join(root, "src")], [`${own}/*`]: [path.join(root, "src/*")] };
  const service = ts.createLanguageService({
    getScriptFileNames: () => files,
    getScriptVersion: (name) => edits.get(name) ?? "",
    getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(edits.get(name) ?? ts.sys.readFile(name) ?? ""),
    getCurrentDirectory: () => root,
    getCompilationSettings: () => ({
      strict: true,
      paths,
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      allowImportingTsExtensions: true,
      jsx: ts.JsxEmit.Preserve,
    }),
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    fileExists: ts.sys.fileExists,
    readFile: ts.sys.readFile,
  });
  return { files, service };
};
