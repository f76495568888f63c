// Finds the file behind an import as TypeScript does, by the tsconfig.json files around the importer.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";

const [SOURCES, BUILT] = [["ts", "tsx"], ["js", "jsx", "json"]];
const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g;
const isFile = (path) => existsSync(path) && statSync(path).isFile();
const isCode = (path) => !/\.d\.[cm]?ts$/.test(path) && isFile(path);
const isPath = (specifier) => /^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier);
const known = new Map();

export const isTypeScript = (name) => /\.([cm]?ts|tsx)$/.test(name);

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

/** A source wins over what may have been built from it. A declaration leaves the import to Node. */
export function fileBehind(specifier, importer) {
  if (isBuiltin(specifier)) return undefined;
  const folder = dirname(importer);
  const stems = isPath(specifier) ? [resolve(folder, specifier)] : configsOf(folder).flatMap((one) => places(specifier, one));
  const entries = stems.map((stem) => {
    const { types, typings, main } = read(join(stem, "package.json"));
    const inside = [typings ?? types, main, main && `${main}/index`, "index"].filter(Boolean).map((name) => join(stem, name));
    return /(^|\/)\.{0,2}$/.test(specifier) ? inside : [stem, ...inside];
  });
  const sources = (path) => SOURCES.map((ending) => path.replace(/(?:\.([cm]?)(?:jsx?|tsx?))?$/, `.$1${ending}`));
  const built = (path) => [path, ...BUILT.map((ending) => `${path}.${ending}`)];
  return entries.flatMap((paths) => [...paths.flatMap(sources), ...paths.flatMap(built)]).find(isCode);
}

/** An exact key of `paths` comes first, then the one with the longest start, and last `baseUrl`. */
function places(specifier, { paths, baseUrl, pathsFolder }) {
  const matches = Object.keys(paths ?? {})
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
  const { extends: bases, compilerOptions } = seen.includes(file) ? {} : read(file, top);
  const inherited = [bases ?? []].flat().map((base) => optionsOf(baseFile(base, file), top, [...seen, file]));
  const { baseUrl, paths } = compilerOptions ?? {};
  const folders = [baseUrl && { baseUrl: resolve(dirname(file), baseUrl) }, paths && { pathsFolder: dirname(file) }];
  return Object.assign({}, ...inherited, compilerOptions, ...folders);
}

/** A path, or a package that may not be installed. */
function baseFile(base, file) {
  const require = createRequire(file);
  const folders = isPath(base) ? [dirname(file)] : require.resolve.paths(base);
  const guesses = folders.map((folder) => resolve(folder, base)).flatMap((stem) => {
    const named = join(stem, read(join(stem, "package.json")).tsconfig ?? "tsconfig");
    return [stem, `${stem}.json`, named, `${named}.json`];
  });
  try {
    guesses.push(require.resolve(base)); // By the package's `exports`.
  } catch {}
  const found = guesses.find((guess) => !/\.[cm]?js$/.test(guess) && isFile(guess));
  return found ? realpathSync(found) : "";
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
