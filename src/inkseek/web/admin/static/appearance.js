// The colour picker fills the text field, which alone can also be empty.
const picker = document.querySelector("[data-fills]");
const field = picker.form.elements[picker.dataset.fills];
picker.addEventListener("input", () => (field.value = picker.value));
field.addEventListener("input", () => /^#[0-9a-f]{6}$/i.test(field.value) && (picker.value = field.value));
