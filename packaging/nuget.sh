# The NuGet package, and all that runs on .NET. `./dev` sources this, and lends it its functions.
# Each program is a new project outside the checkout, which gets scenedb from the package alone.

DOTNET_VERSION=8

# Puts dotnet on PATH. Debian has none, so it comes from conda-forge.
need_dotnet() {
    local sdk=$PWD/build-dotnet-sdk
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
    if [ ! -x "$sdk/lib/dotnet/dotnet" ]; then
        ! command -v micromamba >/dev/null && dotnet --version 2>/dev/null | grep -q "^$DOTNET_VERSION\." && return
        from_conda build-dotnet-sdk "This needs the .NET $DOTNET_VERSION SDK on PATH." "dotnet-sdk=$DOTNET_VERSION"
    fi
    export DOTNET_ROOT=$sdk/lib/dotnet PATH=$sdk/lib/dotnet:$PATH
}

# make_nuget FEED LINUX-LIBRARY [WINDOWS-LIBRARY LICENCES]: leaves the package in the folder FEED.
make_nuget() {
    local work=$PWD/build-dotnet
    local files=$work/files
    need python3
    need_dotnet
    rm -rf "$files" "$1"/SceneDb.*.nupkg
    mkdir -p "$files/unity" "$work/no-packages"
    install -D "$2" "$files/runtimes/linux-x64/native/libscenedb.so"
    if (($# > 2)); then
        install -D "$3" "$files/runtimes/win-x64/native/libscenedb.dll"
        cp -r "$4" "$files/licences"
    fi
    (cd bindings/csharp && cp --parents ./*.cs Native/*.cs Storing/*.cs SceneDb.asmdef link.xml "$files/unity")
    "$PYTHON" -B bindings/csharp/generate.py "$files/unity/Native/Declarations.g.cs"
    dotnet pack bindings/csharp -c Release -v quiet --disable-build-servers -o "$1" \
        --artifacts-path "$work/artifacts" --source "$work/no-packages" \
        -p:Python="$PYTHON" -p:PackageFiles="$files" >&2
}

# run_project FEED SOURCE... -- [ARGUMENT...]
run_project() (
    local feed=$1 project
    project=$(mktemp -d)
    trap 'rm -rf "$project"' EXIT
    shift
    while [ "$1" != -- ]; do
        cp "$1" "$project"
        shift
    done
    shift
    cat >"$project/Game.csproj" <<END
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$DOTNET_VERSION.0</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <InvariantGlobalization>true</InvariantGlobalization>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="SceneDb" Version="*" /></ItemGroup>
</Project>
END
    cd "$project"
    export NUGET_PACKAGES=$project/.packages XDG_CACHE_HOME=$project/.cache
    dotnet build -c Release -v quiet --disable-build-servers --source "$feed" -o built >log ||
        { cat log >&2 && exit 1; }
    env -u LD_LIBRARY_PATH "${DOTNET_RUNNER[@]:-dotnet}" built/Game.dll "$@"
)

try_nuget() {
    run_project "$1" tests/csharp/*.cs tests/csharp/modern/*.cs -- all "$PWD/tests/frozen/0.2"
    run_project "$1" examples/csharp/First.cs -- | grep -x '1 has Item { Id = sword, Count = 1 }'
    run_project "$1" examples/csharp/Dungeon.cs -- >/dev/null
}

# A package with this machine's library alone, which is enough to test and to measure.
make_local_nuget() {
    need "${BUILD_PACKAGES[@]}"
    configure build
    build build --target scenedb_shared
    make_nuget "$PWD/build-dotnet/feed" build/libscenedb.so
}

test_on_dotnet() {
    make_local_nuget
    try_nuget "$PWD/build-dotnet/feed"
}

bench_on_dotnet() {
    case " $* " in
    *" --help "*) echo 'The C# rows come last; `--only csharp` runs just them.' && return ;;
    *" --only csharp "*) ;;
    *" --only "* | *" --growth "*) return ;;
    esac
    make_local_nuget
    run_project "$PWD/build-dotnet/feed" tests/bench/Characters.cs -- "$@"
}

package_for_dotnet() {
    local linux windows
    linux=$(./dev bundle linux)
    windows=$(./dev bundle windows)
    make_nuget "$PWD/build/dist" "$linux/lib/libscenedb.so" "$windows/bin/libscenedb.dll" \
        "$linux/share/doc/scenedb/licences"
    try_nuget "$PWD/build/dist"
}
