// Shows one frame of each input, and draws its mask and overlay at the slider's threshold.
const TINT = [0, 230, 160];

function pixelsOf(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height);
}

// A pixel's level is the highest threshold at which the whole pipeline calls it skin.
function draw(section, threshold) {
  const [overlay, mask] = [".picture", ".levels"].map((kind) =>
    pixelsOf(section.querySelector(`.frame:not([hidden]) ${kind}`)),
  );
  const [colours, levels] = [overlay.data, mask.data];
  for (let at = 0; at < levels.length; at += 4) {
    const skin = levels[at] >= threshold;
    for (let channel = 0; channel < 3; channel++) {
      levels[at + channel] = 255 * skin;
      if (skin) colours[at + channel] = 0.55 * colours[at + channel] + 0.45 * TINT[channel];
    }
  }
  section.querySelectorAll("canvas").forEach((canvas, index) => {
    [canvas.width, canvas.height] = [mask.width, mask.height];
    canvas.getContext("2d").putImageData([mask, overlay][index], 0, 0);
  });
}

function nearest(stops, wanted) {
  return stops.reduce((a, b) => (Math.abs(b - wanted) < Math.abs(a - wanted) ? b : a));
}

function show(section) {
  const position = section.querySelector("[name=frame]");
  const threshold = section.querySelector("[name=threshold]");
  for (const part of section.querySelectorAll(".frame")) {
    part.hidden = part.dataset.at !== (position?.value ?? "0");
  }
  if (position) {
    position.nextElementSibling.value = section.querySelector(".frame:not([hidden])").dataset.label;
  }
  if (threshold) {
    // The shares were counted at full size, and name the thresholds that can be shown.
    const shares = JSON.parse(section.querySelector(".frame:not([hidden]) .levels").dataset.shares);
    const stop = nearest(Object.keys(shares).map(Number), threshold.valueAsNumber);
    draw(section, stop);
    threshold.nextElementSibling.value =
      `${stop}: ${shares[stop]} skin (tested at ${threshold.defaultValue})`;
  }
}

addEventListener("load", () => {
  for (const section of document.querySelectorAll("section[id^=picture-]")) {
    section.addEventListener("input", () => show(section));
    show(section);
  }
});
