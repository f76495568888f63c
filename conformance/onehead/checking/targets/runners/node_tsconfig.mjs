// Finds the file behind an import as TypeScript does, by the tsconfig.json files around the importer.
import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";

const ENDINGS = ["", ".ts", ".tsx", ".js", ".jsx", ".json", "/index.ts", "/index.tsx", "/index.js"];
const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g;
const isFile = (path) => existsSync(path) && statSync(path).isFile();
const known = new Map();

/** The compiler's options, and the `file` that has them, for each tsconfig at or above a folder. */
export function configsOf(folder) {
  if (!known.has(folder)) {
    const file = join(folder, "tsconfig.json");
    const parts = (read(file).references ?? []).map(({ path }) => resolve(folder, path));
    const own = isFile(file) ? [file, ...parts.filter((part) => dirname(part) === folder && isFile(part))] : [];
    const above = dirname(folder) === folder ? [] : configsOf(dirname(folder));
    known.set(folder, [...own.map((one) => ({ ...optionsOf(one, folder), file: one })), ...above]);
  }
  return known.get(folder);
}

export function fileBehind(specifier, importer) {
  const folder = dirname(importer);
  const isRelative = /^\.\.?(\/|$)/.test(specifier);
  const stems = isRelative ? [resolve(folder, specifier)] : configsOf(folder).flatMap((one) => places(specifier, one));
  const guesses = (stem) => [
    ...ENDINGS.map((ending) => stem + ending),
    ...["ts", "tsx"].map((ending) => stem.replace(/jsx?$/, ending)),
  ];
  return stems.flatMap(guesses).find(isFile);
}

/** An exact key of `paths` comes first, then the one with the longest start, and last `baseUrl`. */
function places(specifier, { paths = {}, baseUrl, pathsFolder }) {
  const matches = Object.keys(paths)
    .map((key) => key.split("*"))
    .filter(([start, end]) => (end === undefined ? specifier === start : specifier.startsWith(start) && specifier.endsWith(end)))
    .sort((a, b) => a.length - b.length || b[0].length - a[0].length);
  const aliased = matches.slice(0, 1).flatMap(([start, end = ""]) => {
    const middle = specifier.slice(start.length, specifier.length - end.length);
    return paths[matches[0].join("*")].map((path) => resolve(baseUrl ?? pathsFolder, path.split("*").join(middle)));
  });
  return baseUrl ? [...aliased, resolve(baseUrl, specifier)] : aliased;
}

function optionsOf(file, top, seen = []) {
  const { extends: bases = [], compilerOptions = {} } = seen.includes(file) ? {} : read(file, top);
  const inherited = [bases].flat().map((base) => optionsOf(baseFile(base, file), top, [...seen, file]));
  const { baseUrl, paths } = compilerOptions;
  const folders = [baseUrl && { baseUrl: resolve(dirname(file), baseUrl) }, paths && { pathsFolder: dirname(file) }];
  return Object.assign({}, ...inherited, compilerOptions, ...folders);
}

/** A path, or a package that may not be installed. */
function baseFile(base, file) {
  for (const guess of [base, `${base}/tsconfig.json`]) {
    try {
      const found = createRequire(file).resolve(guess);
      if (found.endsWith(".json")) return found;
    } catch {}
  }
  return "";
}

/** JSON with comments and trailing commas. */
function read(file, top = "") {
  const text = isFile(file) ? readFileSync(file, "utf8") : "";
  const plain = text.replace(STRING_OR_COMMENT, "$1").replace(STRING_OR_LAST_COMMA, "$1").trim();
  try {
    return JSON.parse(plain.replaceAll("${configDir}", JSON.stringify(top).slice(1, -1)) || "{}");
  } catch (error) {
    throw new Error(`${file} is not valid: ${error.message}`);
  }
}
