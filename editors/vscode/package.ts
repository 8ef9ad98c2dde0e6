// Builds a .vsix with the server in it. The optional arguments are where to write it, and for
// a release its platform, a folder with its server, and its version.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build, type BuildOptions } from "esbuild";

const [packagePath = "aiserve.vsix", target = `${process.platform}-${process.arch}`, server, version] = process.argv.slice(2);
const common = { bundle: true, minify: true, metafile: true, outdir: "dist", target: "es2023" } satisfies BuildOptions;

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  build({ ...common, entryPoints: ["src/extension.ts"], platform: "node", external: ["vscode"], outExtension: { ".js": ".cjs" } }),
  build({ ...common, entryPoints: ["panel/main.ts", "panel/style.css"], loader: { ".ttf": "file" } }),
]);
writeFileSync("dist/LICENSES.txt", licences(bundles.flatMap((bundle) => Object.keys(bundle.metafile.inputs))));
if (server) cpSync(server, "dist", { recursive: true });
else execFileSync("go", ["build", "-ldflags=-s -w", "-o", resolve("dist"), "./cmd/aiserve"], { cwd: "../..", stdio: "inherit" });
await createVSIX({ packagePath, target, version, updatePackageJson: false, dependencies: false, skipLicense: true, allowMissingRepository: true });

/** The licences of the libraries that these bundled files come from. */
function licences(files: string[]): string {
  const libraries = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  return [...libraries]
    .flatMap((library) => readdirSync(library).filter((name) => /^licen[cs]e/i.test(name)).map((name) => join(library, name)))
    .map((file) => `${file}\n\n${readFileSync(file, "utf8")}`)
    .join("\n\n");
}
