// Moves the clocks of this process, before the target is imported.
// It is CommonJS, so that `--require` can load it in any version of Node.
// Each clock is put ahead by the seconds that its function gives.
exports.moveClocks = (wall, steady) => {
  const RealDate = Date;
  const realNow = Date.now;
  const now = () => realNow() + Math.round(wall() * 1000);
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

  if (globalThis.Temporal) {
    const { Now, Instant } = Temporal;
    Now.instant = () => Instant.fromEpochMilliseconds(now());
    Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
    for (const kind of ["DateTime", "Date", "Time"]) {
      Now[`plain${kind}ISO`] = (zone) => Now.zonedDateTimeISO(zone)[`toPlain${kind}`]();
    }
  }

  if (!steady) return;
  const [elapsed, uptime, ticks] = [performance.now.bind(performance), process.uptime, process.hrtime.bigint];
  performance.now = () => elapsed() + steady() * 1000;
  process.uptime = () => uptime() + steady();
  const bigint = () => ticks() + BigInt(Math.round(steady() * 1e9));
  const hrtime = ([seconds, nanoseconds] = [0, 0]) => {
    const passed = bigint() - BigInt(seconds) * 10n ** 9n - BigInt(nanoseconds);
    return [Number(passed / 10n ** 9n), Number(passed % 10n ** 9n)];
  };
  process.hrtime = Object.assign(hrtime, { bigint });
};
