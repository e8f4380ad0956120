(() => {
  const form = document.getElementById("calculator"), fields = form.elements;

  function number(value, digits) {
    if (value === Infinity) return "∞";
    const [mantissa, power] = value.toExponential(digits - 1).split("e").map((part, i) => (i ? Number(part) : part));
    if (power >= -3 && power < 5)
      return value.toLocaleString("en", { minimumSignificantDigits: digits, maximumSignificantDigits: digits });
    return `${mantissa}\u00a0×\u00a010<sup>${String(power).replace("-", "−")}</sup>`;
  }

  const percent = (share) => (share > 0.999 ? "over 99.9%" : share < 0.001 ? "under 0.1%" : `${(100 * share).toFixed(1)}%`);

  // A comma may be a decimal mark or group thousands, so it is refused and not guessed at.
  function read(name) {
    const text = fields[name].value.replace(/\s|%$/g, "");
    const example = { size: MODEL.smallest, probability: 97.5, budget: "2.5e7" }[name];
    if (!/^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text))
      throw new Error(`Enter the ${name} as a number without commas, such as ${example}.`);
    return Number(text);
  }

  const restarting = (cutoff) => `a new run starts when one fails${cutoff ? ` or has taken ${number(cutoff, 2)} ${UNIT}` : ""}`;

  function answer() {
    if (fields.wanted.value === "budget") {
      const { value, low, high, assured, restarts, cutoff } = predictBudget(MODEL, read("size"), read("probability") / 100);
      const how = restarts ? `, with restarts: ${restarting(cutoff)}` : "";
      if (assured === Infinity) return `The runs give only a bound: <b>more than ${number(low, 2)} ${UNIT}</b>${how}.`;
      return `Assured budget: <b>${number(assured, 3)} ${UNIT}</b>${how}.<br>` +
        `Best estimate ${number(value, 3)}, 95% interval ${number(low, 2)} to ${number(high, 2)}.`;
    }
    const { value, low, high, assured, restarted } = predictProbability(MODEL, read("size"), read("budget"));
    return `Chance of success, on average: <b>${percent(assured)}</b>.<br>` +
      `Best estimate ${percent(value)}, 95% interval ${percent(low)} to ${percent(high)}.` +
      (restarted ? `<br>If ${restarting(restarted.cutoff)}: <b>${percent(restarted.assured)}</b>.` : "");
  }

  function update() {
    for (const name of ["budget", "probability"]) fields[name].parentElement.hidden = fields.wanted.value === name;
    try {
      fields.answer.innerHTML = answer();
    } catch (error) {
      fields.answer.textContent = error.message;
    }
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
})();
