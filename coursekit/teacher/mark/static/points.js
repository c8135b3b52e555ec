// Points as a teacher types them, with a point or a comma. NaN for anything else.
function readPoints(typed) {
  const plain = typed.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}
