# Nothing is used that ahead-of-time compilers lack, and each method that C calls is one that they
# export: static, and marked. $1: source.
set -eu
cat "$1"/bindings/csharp/*.cs "$1"/bindings/csharp/[NS]*/*.cs >all
if grep -nE 'Reflection\.Emit|Linq\.Expressions|MakeGeneric|MetadataToken|\bdynamic\b' all; then exit 1; fi
entries=$(sed -n 's/.*GetFunctionPointerForDelegate(\([A-Za-z]*\)).*/\1/p' all)
[ -n "$entries" ]
for entry in $entries; do
    method=$(sed -n "s/.*static readonly .* $entry = \([A-Za-z]*\);/\1/p" all)
    grep -A1 '\[MonoPInvokeCallback' all | grep -q "static .* $method("
done
