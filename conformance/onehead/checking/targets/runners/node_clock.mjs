// Moves the clocks of this process, before the target is imported.
// Returns a function that makes seconds pass, as if the process had been idle.
export function moveClock(shiftSeconds) {
  let passed = 0;
  const RealDate = Date;
  const realNow = Date.now;
  const now = () => realNow() + (shiftSeconds + passed) * 1000;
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

  const [elapsed, uptime] = [performance.now.bind(performance), process.uptime];
  performance.now = () => elapsed() + passed * 1000;
  process.uptime = () => uptime() + passed;
  return (seconds) => (passed = seconds);
}
