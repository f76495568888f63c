// Finds the file behind an import as TypeScript does, by the tsconfig.json and package.json files around the importer.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";

const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g;
const isFile = (path) => existsSync(path) && statSync(path).isFile();
const isText = (value) => value && typeof value === "string";
const isCode = (path) => !/\.d\.[cm]?ts$/.test(path) && isFile(path);
const isPath = (specifier) => /^\.\.?([\\/]|$)/.test(specifier) || isAbsolute(specifier);
const isInstalled = (path) => path.split(sep).includes("node_modules");
const at = (folder, path) => resolve(folder, path.replaceAll("\\", "/"));
const upFrom = (folder) => (dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))]);
const manifestOf = (folder) => read(join(folder, "package.json"));
const known = new Map();

export const isTypeScript = (name) => /\.([cm]?ts|tsx)$/.test(name);

/** Those of the nearest folder come first, and of these, one that includes the file. */
export function configsOf(file) {
  const includes = ({ roots }) => roots.some((root) => (file + sep).startsWith(root + sep));
  return upFrom(dirname(file)).flatMap((folder) => {
    const all = configsIn(folder);
    return [...all.filter(includes), ...all.filter((one) => !includes(one) && one.folder === folder)];
  });
}

/** A source wins over what may have been built from it. A declaration leaves the import to Node. */
export function fileBehind(specifier, importer, condition) {
  if (isBuiltin(specifier) || (isInstalled(importer) && !isTypeScript(importer))) return undefined;
  const { rootDirs, moduleSuffixes, moduleResolution, module } = configsOf(importer)[0]?.options ?? {};
  const files = (stem) => filesAt(stem, /(^|\/)\.{0,2}$/.test(specifier), moduleSuffixes ?? [""]);
  const found = isPath(specifier)
    ? inEachRoot(resolve(dirname(importer), specifier), rootDirs ?? []).flatMap(files)
    : filesNamed(specifier, importer, condition, files);
  // The older ways look everywhere for a source before they take a script.
  const takesTheFirst = /bundler|preserve|node(?!10)\w/i.test(moduleResolution ?? module);
  const file = takesTheFirst ? found[0] : (found.find(isTypeScript) ?? found[0]);
  return file && realpathSync(file);
}

/** The folders of `rootDirs` count as one. */
function inEachRoot(stem, roots) {
  const own = roots.filter((root) => stem.startsWith(root + sep)).sort().at(-1);
  return own ? [stem, ...roots.map((root) => root + stem.slice(own.length))] : [stem];
}

/** Only the project's own packages may have a source, and only the nearest aliases may hide an installed one. */
function filesNamed(specifier, importer, condition, files) {
  const configs = configsOf(importer);
  const { customConditions, outDir, rootDir = configs[0]?.folder } = configs[0]?.options ?? {};
  const { home, stems } = inPackage(specifier, importer, [condition, ...(customConditions ?? [])]);
  const unbuilt = (stem) => (outDir && stem.startsWith(outDir + sep) ? [rootDir + stem.slice(outDir.length), stem] : [stem]);
  const aliased = (some) => some.flatMap(({ options }) => places(specifier, options)).flatMap(files);
  if (isInstalled(home)) return aliased(configs.slice(0, 1));
  const sources = stems.flatMap(unbuilt).flatMap((stem) => files(stem).slice(0, 1));
  return [...aliased(configs), ...sources.filter(isTypeScript)];
}

function filesAt(stem, isFolder, suffixes) {
  const { types, typings, main } = manifestOf(stem);
  const named = [typings ?? types, main, main && `${main}/index`].filter(isText).map((name) => join(stem, name));
  const sources = (path) => [".$1ts$2", ".$1ts", ".$1tsx"].map((ending) => path.replace(/(?:\.([cm]?)[jt]s(x?))?$/, ending));
  const built = (path) => ["", ".js", ".jsx", ".json"].map((ending) => path + ending);
  const suffixed = (path) => suffixes.map((suffix) => path.replace(/\.\w+$/, `${suffix}$&`));
  const among = (paths) => [...paths.flatMap(sources), ...paths.flatMap(built)].flatMap(suffixed).filter(isCode);
  const inside = among(named.some(isCode) ? named : [...named, join(stem, "index")]);
  return isFolder ? inside : [...among([stem]), ...inside];
}

function places(specifier, { paths, baseUrl, pathsFolder }) {
  const aliased = lookUp(paths, specifier)?.map((path) => at(baseUrl ?? pathsFolder, path));
  return aliased ?? (baseUrl ? [resolve(baseUrl, specifier)] : []);
}

/** The package that a name leads to, and the places in it, by its `imports` or `exports`. */
function inPackage(specifier, importer, conditions) {
  const folders = upFrom(dirname(importer));
  const own = folders.find((folder) => isFile(join(folder, "package.json"))) ?? "";
  const [, name, rest] = specifier.match(/^((?:@[^/]*\/)?[^/]*)(.*)/);
  const isOwn = own && (name.startsWith("#") || (manifestOf(own).name === name && manifestOf(own).exports));
  const found = isOwn ? own : folders.map((folder) => join(folder, "node_modules", name)).find(existsSync);
  if (!found) return { home: "", stems: [] };
  const home = realpathSync(found);
  const { imports, exports } = manifestOf(home);
  const byPath = Object.keys(exports ?? {})[0]?.startsWith(".") ? exports : { ".": exports };
  const [table, key] = name.startsWith("#") ? [imports, specifier] : [exports && byPath, `.${rest}`];
  const paths = table ? (lookUp(table, key, ["types", "node", "default", ...conditions]) ?? []) : [key];
  return { home, stems: paths.filter(isPath).map((path) => join(home, path)) };
}

/** For `paths`, `imports` and `exports`. An exact key comes first, then the one with the longest start. */
function lookUp(table, name, conditions = []) {
  const [match] = Object.keys(table ?? {})
    .map((key) => key.split("*"))
    .filter(([start, end]) => (end === undefined ? name === start : name.startsWith(start) && name.endsWith(end)))
    .sort((a, b) => a.length - b.length || b[0].length - a[0].length);
  if (!match) return undefined;
  const [start, end = ""] = match;
  function targets(value) {
    if (typeof value === "string") return [value.split("*").join(name.slice(start.length, name.length - end.length))];
    return Object.entries(value ?? {}).flatMap(([key, one]) => (Array.isArray(value) || conditions.includes(key) ? targets(one) : []));
  }
  return targets(table[match.join("*")]);
}

/** A folder's tsconfig.json, and those that it refers to. */
function configsIn(folder) {
  if (!known.has(folder)) {
    const main = join(folder, "tsconfig.json");
    const parts = (read(main).references ?? []).map(({ path }) => at(folder, path));
    const configs = [main, ...parts].filter(isFile).map((file) => {
      const { include, files, ...options } = optionsOf(file, dirname(file));
      return { options, folder: dirname(file), roots: include || files ? [include ?? [], files ?? []].flat() : [dirname(file)] };
    });
    known.set(folder, configs);
  }
  return known.get(folder);
}

/** With `files`, and the fixed start of each pattern of `include`. A path counts from the file that has it. */
function optionsOf(file, top, seen = []) {
  const { extends: bases, compilerOptions, include, files } = seen.includes(file) ? {} : read(file, top);
  const inherited = [bases ?? []].flat().map((base) => optionsOf(baseFile(base, file), top, [...seen, file]));
  const own = { ...compilerOptions };
  for (const key of ["baseUrl", "outDir", "rootDir"]) if (typeof own[key] === "string") own[key] = at(dirname(file), own[key]);
  if (own.rootDirs) own.rootDirs = own.rootDirs.map((path) => at(dirname(file), path));
  if (own.paths) own.pathsFolder = dirname(file);
  if (include) own.include = include.map((pattern) => at(dirname(file), pattern.replace(/[^/]*[*?].*/, "")));
  if (files) own.files = files.map((path) => at(dirname(file), path));
  return Object.assign({}, ...inherited, own);
}

/** A path, or a package that may not be installed. */
function baseFile(base, file) {
  const stems = isPath(base) ? [at(dirname(file), base)] : inPackage(base, file, ["require"]).stems;
  const guesses = stems.flatMap((stem) => [stem, join(stem, manifestOf(stem).tsconfig ?? "tsconfig")]);
  const found = guesses.flatMap((guess) => [guess, `${guess}.json`]).find((guess) => !/\.[cm]?[jt]s$/.test(guess) && isFile(guess));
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
