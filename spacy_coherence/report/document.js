const detail = document.getElementById("detail");
const linksOf = (word) => word.dataset.links.split(" ");

// A link's name is its later sentence's index, a dash, and its own number.
const wordsByLink = new Map();
for (const word of document.querySelectorAll("main .linked")) {
  for (const link of linksOf(word)) {
    wordsByLink.set(link, [...(wordsByLink.get(link) ?? []), word]);
  }
}

function show(event) {
  for (const node of document.querySelectorAll(".lit, .current")) {
    node.classList.remove("lit", "current");
  }
  const sentence = event.target.closest("main .sentence");
  if (!sentence) return;
  const index = sentence.dataset.index;
  const word = event.target.closest(".linked");
  const links = word
    ? linksOf(word)
    : [...sentence.querySelectorAll(".linked")]
        .flatMap(linksOf)
        .filter((link) => link.startsWith(`${index}-`));
  for (const link of links) {
    for (const node of wordsByLink.get(link)) node.classList.add("lit");
  }
  document.querySelector(`rect[data-index="${index}"]`)?.classList.add("current");
  detail.textContent = sentence.dataset.detail;
}

document.addEventListener("mouseover", show);
document.addEventListener("focusin", show);
document.querySelector("svg")?.addEventListener("click", (event) => {
  document.querySelector(`main [data-index="${event.target.dataset.index}"]`)?.focus();
});
