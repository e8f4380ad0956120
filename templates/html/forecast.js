// The arithmetic of forecast.py, on the forecasts that Model.calculator() lists.
const { predictBudget, predictProbability } = (() => {
  const TAIL = 0.025;
  const sum = (terms) => terms.reduce((total, term) => total + term, 0);
  const GRID = Array.from({ length: 1001 }, (_, i) => -5 + i / 100);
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
    const blend = (key) => near[0][key].map((_, i) => sum(near.map((one, j) => shares[j] * one[key][i])));
    const keys = ["centres", "errors", "offsets", "offsetErrors", "plateau"];
    return { ...near[0], ...Object.fromEntries(keys.map((key) => [key, blend(key)])) };
  }

  function beliefs(description, size) {
    const forecast = forecastAt(description, size), probits = description.probits;
    function offset(z) {
      const above = probits.findIndex((probit) => probit > z), i = above < 0 ? probits.length - 1 : Math.max(above, 1);
      const along = Math.min(1, Math.max(0, (z - probits[i - 1]) / (probits[i] - probits[i - 1])));
      const between = (values, power) => (1 - along) * values[i - 1] ** power + along * values[i] ** power;
      return [between(forecast.offsets, 1), between(forecast.offsetErrors, 2)];
    }
    const confidence = (logBudget, [shift, variance]) =>
      sum(forecast.weights.map((weight, k) =>
        weight * studentCdf((logBudget - forecast.centres[k] - shift) / Math.sqrt(forecast.errors[k] ** 2 + variance), forecast.freedom)));
    const onGrid = GRID.map(offset);
    const average = (logBudget) => (forecast.plateau[0] * sum(onGrid.map((at, i) => BELL[i] * confidence(logBudget, at)))) / BELL_TOTAL;
    return { plateau: forecast.plateau, offset, confidence, average };
  }

  function predictBudget(description, size, probability) {
    if (!(probability >= 1e-6 && probability <= 1 - 1e-6)) throw new Error("The probability must be above 0 and below 100%.");
    const { plateau: [plateau, lowPlateau, highPlateau], offset, confidence, average } = beliefs(description, size);
    if (probability >= plateau) throw new Error(`No budget reaches it: about ${(100 * (1 - plateau)).toFixed(1)}% of runs get stuck or fail.`);
    function effort(level, share) {
      if (probability >= share) return Infinity;
      const at = offset(bisect((z) => normalCdf(z) < probability / share, -6, 6));
      return solve((logBudget) => confidence(logBudget, at) < level);
    }
    const value = effort(0.5, plateau), assured = Math.max(value, solve((logBudget) => average(logBudget) < probability));
    return { value, low: effort(TAIL, highPlateau), high: effort(1 - TAIL, lowPlateau), assured };
  }

  function predictProbability(description, size, budget) {
    if (!(budget > 0 && budget < Infinity)) throw new Error("The budget must be a number above 0.");
    const { plateau: [plateau, lowPlateau, highPlateau], offset, confidence, average } = beliefs(description, size);
    const logBudget = Math.log(budget), probits = description.probits;
    function reached(level) {
      const isWithin = (z) => confidence(logBudget, offset(z)) >= level;
      const i = probits.findIndex((z) => !isWithin(z));
      return i < 0 ? 1 : i === 0 ? 0 : normalCdf(bisect(isWithin, probits[i - 1], probits[i]));
    }
    const value = plateau * reached(0.5), assured = Math.min(value, average(logBudget));
    return { value, low: lowPlateau * reached(1 - TAIL), high: highPlateau * reached(TAIL), assured };
  }

  return { predictBudget, predictProbability };
})();
