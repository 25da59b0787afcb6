// The rules that find likely faults. TypeScript checks for unknown names.
const rules = [
  "array-callback-return", "constructor-super", "eqeqeq", "for-direction", "getter-return",
  "no-async-promise-executor", "no-case-declarations", "no-compare-neg-zero", "no-cond-assign",
  "no-const-assign", "no-constant-binary-expression", "no-constant-condition", "no-debugger",
  "no-dupe-args", "no-dupe-class-members", "no-dupe-else-if", "no-dupe-keys", "no-empty", "no-eval",
  "no-fallthrough", "no-func-assign", "no-implied-eval", "no-import-assign", "no-invalid-regexp",
  "no-loss-of-precision", "no-prototype-builtins", "no-redeclare", "no-self-assign", "no-self-compare",
  "no-sparse-arrays", "no-this-before-super", "no-throw-literal", "no-unexpected-multiline",
  "no-unreachable", "no-unsafe-finally", "no-unsafe-negation", "no-unsafe-optional-chaining",
  "no-unused-private-class-members", "no-unused-vars", "no-useless-assignment", "no-useless-catch",
  "no-useless-escape", "no-var", "prefer-const", "require-yield", "use-isnan", "valid-typeof",
];

export default [
  { ignores: ["build/"] },
  { rules: Object.fromEntries(rules.map((rule) => [rule, "error"])) },
];
