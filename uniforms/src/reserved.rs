//! The names that WGSL keeps for itself.

/// The specification's keywords and reserved words, each followed by a space.
const WORDS: &str = "\
    NULL Self abstract active alias alignas alignof as asm asm_fragment async attribute auto \
    await become break case cast catch class co_await co_return co_yield coherent column_major \
    common compile compile_fragment concept const const_assert const_cast consteval constexpr \
    constinit continue continuing crate debugger decltype default delete demote demote_to_helper \
    diagnostic discard do dynamic_cast else enable enum explicit export extends extern external \
    fallthrough false filter final finally fn for friend from fxgroup get goto groupshared highp \
    if impl implements import inline instanceof interface layout let loop lowp macro macro_rules \
    match mediump meta mod module move mut mutable namespace new nil noexcept noinline \
    nointerpolation non_coherent noncoherent noperspective null nullptr of operator override \
    package packoffset partition pass patch pixelfragment precise precision premerge priv \
    protected pub public readonly ref regardless register reinterpret_cast require requires \
    resource restrict return self set shared sizeof smooth snorm static static_assert \
    static_cast std struct subroutine super switch target template this thread_local throw trait \
    true try type typedef typeid typename typeof union unless unorm unsafe unsized use using var \
    varying virtual volatile wgsl where while with writeonly yield ";

pub(crate) const fn is_reserved(name: &str) -> bool {
    let name = name.as_bytes();
    let mut rest = WORDS.as_bytes();
    // How much of `name` the current word has matched, unless it has differed.
    let mut matched = Some(0);
    while let [byte, tail @ ..] = rest {
        matched = match (*byte, matched) {
            (b' ', Some(n)) if n == name.len() => return true,
            (b' ', _) => Some(0),
            (byte, Some(n)) if n < name.len() && name[n] == byte => Some(n + 1),
            _ => None,
        };
        rest = tail;
    }
    // No name may start with two underscores.
    matches!(name, [b'_', b'_', ..])
}
