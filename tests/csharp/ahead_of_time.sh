# Code generation is not used, and each method that C calls is one that ahead-of-time compilers
# export: static, and marked. $1: source.
set -eu
cd "$1/bindings/csharp"
if grep -nE 'Reflection\.Emit|Linq\.Expressions|MakeGeneric|\bdynamic\b' ./*.cs; then exit 1; fi
entries=$(sed -n 's/.*GetFunctionPointerForDelegate(\([A-Za-z]*\)).*/\1/p' ./*.cs)
[ -n "$entries" ]
for entry in $entries; do
    method=$(sed -n "s/.*static readonly .* $entry = \([A-Za-z]*\);/\1/p" ./*.cs)
    grep -h -A1 '\[MonoPInvokeCallback' ./*.cs | grep -q "static .* $method("
done
