// The ways to call a JavaScript function.
const FORMS = { "block-first": [2, "(block, messages)"], "no-block": [1, "(messages)"], factory: [1, "(block)"] };

export class Callee {
  #function; #owner; #method; #isClass;
  #made = new Map();

  /** With a `method`, `found` is the class whose instances have it. */
  constructor(found, owner, method) {
    [this.#function, this.#owner, this.#method] = [found, owner, method];
    const source = Function.prototype.toString.call(found);
    this.#isClass = Boolean(method) || /^class\b/.test(source);
    const second = /^[^()=]*\([^(),]*,([^(),]*)/.exec(source)?.[1] ?? "";
    /** Whether it can be called with messages alone, and has no parameter for a block. */
    this.takesOne = !this.#isClass && found.length === 1 && !/block|system|prompt|instruction/i.test(second);
  }

  call(mode, messages, block) {
    if (mode === "no-block") return this.#function.call(this.#owner, messages);
    if (mode === "block-first") return this.#function.call(this.#owner, block, messages);
    if (mode !== "factory") return this.#function.call(this.#owner, messages, block);
    if (!this.#made.has(block)) {
      this.#made.set(block, this.#isClass ? new this.#function(block) : this.#function.call(this.#owner, block));
    }
    const use = (made) => (this.#method ? made[this.#method](messages) : made(messages));
    const made = this.#made.get(block);
    return made instanceof Promise ? made.then(use) : use(made);
  }

  /** JavaScript takes any arguments, so a wrong signature shows only when a call fails. */
  misfit(mode, error) {
    const { name, length } = this.#function;
    if (this.#method && mode !== "factory") {
      return `${name}.${this.#method} is an instance method. Make an instance in a file of your own, and export a function that calls it.`;
    }
    const [count, form] = FORMS[mode] ?? [2, "(messages, block)"];
    if (length === count || this.#method) return undefined;
    const outcome = error ? `threw:\n${error}` : "returned no messages";
    return `wrong signature: the function declares ${length} parameter(s), not ${form}, and its first call ${outcome}`;
  }
}
