const clipSelector = document.getElementById("clip");

function showClip(viewIndex) {
  clipSelector.selectedIndex = viewIndex;
  const sections = document.querySelectorAll("section.clip");
  sections.forEach((section, index) => (section.hidden = index !== viewIndex));
  showFrame(sections[viewIndex], sections[viewIndex].querySelector(".viewer input").valueAsNumber);
}

function showFrame(section, sampleIndex) {
  const thumbnails = section.querySelectorAll(".thumbnails figure");
  thumbnails.forEach((figure, index) => figure.classList.toggle("selected", index === sampleIndex));
  section.querySelector(".viewer input").value = sampleIndex;
  section.querySelector(".viewer figure").replaceWith(thumbnails[sampleIndex].cloneNode(true));
  section.style.setProperty("--position", thumbnails[sampleIndex].dataset.position);
}

function savePlot(button) {
  const href = button.closest("figure").querySelector("img").src;
  Object.assign(document.createElement("a"), { href, download: button.dataset.save }).click();
}

function addClickListener(selector, action) {
  for (const element of document.querySelectorAll(selector)) element.addEventListener("click", () => action(element));
}

addClickListener(".thumbnails figure", (figure) => showFrame(figure.closest("section"), [...figure.parentElement.children].indexOf(figure)));
for (const slider of document.querySelectorAll(".viewer input")) {
  slider.addEventListener("input", () => showFrame(slider.closest("section"), slider.valueAsNumber));
}
addClickListener("[data-view]", (link) => showClip(Number(link.dataset.view)));
addClickListener("[data-save]", savePlot);
clipSelector.addEventListener("change", () => showClip(clipSelector.selectedIndex));
showClip(clipSelector.selectedIndex);
window.addEventListener("pageshow", () => showClip(clipSelector.selectedIndex)); // a reload may restore the selection
