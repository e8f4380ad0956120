// The arithmetic of forecast.py, on the forecasts that Model.calculator() lists.
const { predictBudget, predictProbability } = (() => {
  const TAIL = 0.025;
  const sum = (terms) => terms.reduce((total, term) => total + term, 0);
  const GRID = Array.from({ length: 501 }, (_, i) => -5 + i / 50);
  const BELL = GRID.map((z) => Math.exp((-z * z) / 2));
  const BELL_TOTAL = sum(BELL);

  function normalCdf(z) {
    let term = z, total = z;
    for (let k = 1; k < 100; k++) total += term *= (z * z) / (2 * k + 1);
    return 0.5 + (total * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
  }

  // A finite series, since the degrees of freedom are whole.
  function studentCdf(t, freedom) {
    const angle = Math.atan(t / Math.sqrt(freedom)), cosine = Math.cos(angle), odd = freedom % 2;
    let term = odd ? cosine : 1, total = 0;
    for (let k = 2 + odd; k <= freedom; k += 2) {
      total += term;
      term *= (cosine * cosine * (k - 1)) / k;
    }
    return 0.5 + (odd ? (angle + Math.sin(angle) * total) / Math.PI : (Math.sin(angle) * total) / 2);
  }

  function bisect(isBelow, low, high) {
    for (let i = 0; i < 44; i++) isBelow((low + high) / 2) ? (low = (low + high) / 2) : (high = (low + high) / 2);
    return (low + high) / 2;
  }

  function solve(isBelow) {
    return isBelow(690) ? Infinity : isBelow(-690) ? Math.exp(bisect(isBelow, -690, 690)) : 0;
  }

  // A listed forecast, or the cubic in log size through the four nearest.
  function forecastAt({ forecasts, smooth, smallest, largest }, size) {
    const listed = forecasts.find((forecast) => forecast.size === size);
    if (listed) return listed;
    if (!(Number.isInteger(size) && size >= smallest && size <= largest))
      throw new Error(`The size must be a whole number from ${smallest} to ${largest}.`);
    if (!smooth) throw new Error(`The model does not hold at size ${size}: its target differs, or a regressor is not known there.`);
    const start = Math.max(0, Math.min(forecasts.findIndex((forecast) => forecast.size > size) - 2, forecasts.length - 4));
    const near = forecasts.slice(start, start + 4);
    const shares = near.map((one) =>
      near.reduce((share, other) => (other === one ? share : (share * Math.log(size / other.size)) / Math.log(one.size / other.size)), 1));
    function blend(values) {
      const [first] = values;
      if (!values.every((value) => value !== null && value.length === first?.length)) return values[1];
      if (typeof first === "number") return sum(values.map((value, j) => shares[j] * value));
      const entries = Object.keys(first).map((key) => [key, blend(values.map((value) => value[key]))]);
      return Array.isArray(first) ? entries.map(([, value]) => value) : { ...Object.fromEntries(entries), freedom: first.freedom };
    }
    return blend(near);
  }

  function beliefs({ probits, wariness }, forecast) {
    const { weights, centres, errors, freedom, plateau } = forecast;
    // A shift and a variance for each family.
    function offsets(z) {
      const above = probits.findIndex((probit) => probit > z), i = above < 0 ? probits.length - 1 : Math.max(above, 1);
      const along = Math.min(1, Math.max(0, (z - probits[i - 1]) / (probits[i] - probits[i - 1])));
      const between = (values, power) => (1 - along) * values[i - 1] ** power + along * values[i] ** power;
      return forecast.offsets.map((row, f) => [between(row, 1), between(forecast.offsetErrors[f], 2)]);
    }
    const confidence = (logBudget, families, trendWeights = weights) =>
      sum(families.map(([shift, variance], f) => forecast.familyWeights[f] * sum(trendWeights.map((weight, k) =>
        weight * studentCdf((logBudget - centres[k] - shift) / Math.sqrt(errors[k] ** 2 + variance), freedom)))));
    const mean = sum(weights.map((weight, k) => weight * centres[k]));
    const wary = weights.map((weight, k) => weight * (1 + wariness / (1 + Math.exp(10 * (mean - centres[k])))));
    const onGrid = GRID.map(offsets);
    const average = (logBudget) =>
      (plateau[0] * sum(onGrid.map((at, i) => BELL[i] * confidence(logBudget, at, wary)))) / BELL_TOTAL / sum(wary);
    return { offsets, confidence, average };
  }

  function budgetOf(description, forecast, probability) {
    const { plateau: [plateau, lowPlateau, highPlateau], restarted, shot } = forecast;
    if (restarted && probability >= lowPlateau)
      return { ...budgetOf(description, restarted, probability), restarts: true, cutoff: restarted.cutoff };
    const { offsets, confidence, average } = beliefs(description, forecast);
    function effort(level, share) {
      if (probability >= share) return Infinity;
      const at = offsets(bisect((z) => normalCdf(z) < probability / share, -6, 6));
      return Math.max(shot ?? 0, solve((logBudget) => confidence(logBudget, at) < level));
    }
    const value = effort(0.5, plateau), low = effort(TAIL, highPlateau), high = effort(1 - TAIL, lowPlateau);
    if (!(high <= description.widest * low)) return { value, low, high: Infinity, assured: Infinity };
    const assured = Math.max(value, solve((logBudget) => average(logBudget) < probability));
    const whole = (amount) => (shot ? (Math.ceil(amount / shot) + 0.1) * shot : amount);
    return { value, low, high: whole(high), assured: whole(assured) };
  }

  function chanceOf(description, forecast, budget) {
    const { plateau: [plateau, lowPlateau, highPlateau], cutoff } = forecast;
    const { offsets, confidence, average } = beliefs(description, forecast);
    const logBudget = Math.log(budget), probits = description.probits;
    function reached(level) {
      const isWithin = (z) => confidence(logBudget, offsets(z)) >= level;
      const i = probits.findIndex((z) => !isWithin(z));
      return i < 0 ? 1 : i === 0 ? 0 : normalCdf(bisect(isWithin, probits[i - 1], probits[i]));
    }
    const value = plateau * reached(0.5), assured = Math.min(value, average(logBudget));
    const found = { value, low: lowPlateau * reached(1 - TAIL), high: highPlateau * reached(TAIL), assured, cutoff };
    if (!forecast.restarted || budget < 2 * (forecast.restarted.shot ?? 0)) return found;
    const restarted = chanceOf(description, forecast.restarted, budget);
    return restarted.value > lowPlateau ? { ...found, restarted } : found;
  }

  function predictBudget(description, size, probability) {
    if (!(probability >= 1e-6 && probability <= 1 - 1e-6)) throw new Error("The probability must be above 0 and below 100%.");
    return budgetOf(description, forecastAt(description, size), probability);
  }

  function predictProbability(description, size, budget) {
    if (!(budget > 0 && budget < Infinity)) throw new Error("The budget must be a number above 0.");
    return chanceOf(description, forecastAt(description, size), budget);
  }

  return { predictBudget, predictProbability };
})();
