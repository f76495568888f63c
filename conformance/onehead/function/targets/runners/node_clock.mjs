// Moves the wall clock of this process, before the target is imported.
export function moveClock(milliseconds) {
  if (!milliseconds) return;
  const RealDate = Date;
  const realNow = Date.now;
  const now = () => realNow() + milliseconds;
  RealDate.now = now;
  globalThis.Date = new Proxy(RealDate, {
    construct: (kind, parts, subclass) => Reflect.construct(kind, parts.length ? parts : [now()], subclass),
    apply: () => new RealDate(now()).toString(),
  });
  RealDate.prototype.constructor = globalThis.Date;

  // Intl reads the clock by itself when it is given no date.
  const formats = Intl.DateTimeFormat.prototype;
  const { get } = Object.getOwnPropertyDescriptor(formats, "format");
  const { formatToParts } = formats;
  Object.defineProperty(formats, "format", {
    get() {
      return (date = now()) => get.call(this)(date);
    },
  });
  formats.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };
}
