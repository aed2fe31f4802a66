//! Attributes that name another function: `stub`, `stub_verified` and `proof_for_contract`.
//!
//! Such a path may be private or generic, so the compiler cannot always follow it. The rustc
//! wrapper tries one [`Approach`] after another. Each binding's code sits in a macro named after
//! its key, which is how a compile error is traced to the binding that caused it.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use serde::{Deserialize, Serialize};

const MACRO_PREFIX: &str = "__refute_binding_";
const LOCATED_PREFIX: &str = "__refute_located ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BindingKey(pub(crate) u64);

impl BindingKey {
    /// The bindings in whose code a compiler diagnostic points.
    pub fn mentioned_in(diagnostic: &str) -> impl Iterator<Item = Self> {
        let after_prefix = diagnostic.split(MACRO_PREFIX).skip(1);
        after_prefix.filter_map(|rest| u64::from_str_radix(rest.get(..16)?, 16).ok()).map(Self)
    }

    /// If `symbol` is the mark that a redirection leaves, its key and its target's exact path.
    pub fn of_mark(symbol: &str) -> Option<(Self, &str)> {
        let arguments = symbol.strip_prefix("kani::stubs::redirected::<")?.strip_suffix('>')?;
        let (key, target) = arguments.split_once(", ")?;
        Some((Self(key.parse().ok()?), target))
    }

    /// Wraps an expression so that errors in it mention this key.
    pub(crate) fn traced(self, code: TokenStream) -> TokenStream {
        let name: Ident = format_ident!("{MACRO_PREFIX}{}", format!("{:016x}", self.0));
        quote!({ macro_rules! #name { () => {{ #code }} } #name!() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingKind {
    Stub { replacement: String },
    StubVerified,
    ProofForContract,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub key: BindingKey,
    pub kind: BindingKind,
    /// The path as it is written.
    pub target: String,
    pub approach: Approach,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Approach {
    /// The harness can name the function, and there is only one instance of it.
    #[default]
    Direct,
    /// Fail to compile, with an error that says in which module the harness is.
    Locate,
    /// The stub is written into its target's source, and the harness switches it on.
    Switch,
    /// The contract is found by where its function is written.
    Sites(Vec<u64>),
    /// The target has the C ABI.
    Foreign,
    /// The target is generic. Each of these instances, given by its type arguments, is redirected.
    Instances(Vec<String>),
    /// It cannot be applied, for this reason.
    Refused(String),
}

/// The bindings of one crate for which [`Approach::Direct`] has failed.
pub type Plan = BTreeMap<BindingKey, Approach>;

/// The answer to [`Approach::Locate`].
#[derive(Clone, Debug)]
pub struct Located {
    /// The harness's module, starting with the crate's name.
    pub module: String,
    pub binding: Binding,
}

impl Located {
    pub fn from_error(message: &str) -> Option<Self> {
        let (module, json) = message.strip_prefix(LOCATED_PREFIX)?.split_once(' ')?;
        Some(Self { module: module.to_owned(), binding: serde_json::from_str(json).ok()? })
    }
}

impl Binding {
    /// The last segment of the target's path, without generic arguments.
    pub fn function_name(&self) -> String {
        let path = syn::parse_str::<syn::ExprPath>(&self.target).ok();
        let last = path.as_ref().and_then(|path| path.path.segments.last());
        last.map(|segment| syn::ext::IdentExt::unraw(&segment.ident).to_string())
            .unwrap_or_default()
    }

    /// What the harness runs first. The paths are passed as tokens to keep their spans.
    pub(crate) fn set_up(&self, target: &syn::Expr, stub: Option<&syn::Expr>) -> TokenStream {
        let (internal, contracts) = (quote!(::kani::internal), quote!(::kani::contracts));
        let role = match self.kind {
            BindingKind::ProofForContract => quote!(#contracts::Role::Check),
            _ => quote!(#contracts::Role::Replace),
        };
        let key = self.key.0;
        // The array checks that the signatures agree. The target is named again on its own, so that
        // a generic one is an error, rather than inferred to be just one of its instances.
        let redirect = |target: TokenStream, stub: TokenStream| {
            quote! {
                let (from, [_, to]) = (#target, [#target, #stub]);
                #internal::redirected::<#key, _>(&from);
                unsafe { #internal::__refute_redirect(from as *const (), to as *const ()) };
            }
        };
        let code = match (&self.approach, stub) {
            (Approach::Refused(_), _) => quote!(),
            (Approach::Locate, _) => {
                let json = serde_json::to_string(self).expect("a binding is plain data");
                quote! {
                    ::core::compile_error!(
                        ::core::concat!(#LOCATED_PREFIX, ::core::module_path!(), " ", #json)
                    );
                }
            }
            (Approach::Switch, _) => quote!(#internal::switch_on(::core::module_path!(), #key);),
            (Approach::Sites(sites), _) => {
                quote!(#(#contracts::select(#contracts::Target::Site(#sites), #role);)*)
            }
            (Approach::Foreign, _) => quote! {
                let to = #internal::ForeignStub::with_c_abi(#stub);
                let [to, from] = [to, #target];
                unsafe { #internal::__refute_redirect(from as *const (), to as *const ()) };
            },
            (Approach::Instances(instances), _) => {
                let instance = |arguments: &String| {
                    // Parsed tokens would be mistaken for those of the request.
                    let arguments = crate::expand::respan(arguments.parse().unwrap_or_default());
                    redirect(quote!(#target::<#arguments>), quote!(#stub::<#arguments>))
                };
                instances.iter().map(instance).collect()
            }
            (Approach::Direct, Some(stub)) => redirect(quote!(#target), quote!(#stub)),
            (Approach::Direct, None) => quote! {
                let name = ::core::any::type_name_of_val(&#target);
                #contracts::select(#contracts::Target::Instance(name), #role);
            },
        };
        let declared = self.undeclared_crate();
        self.key.traced(quote!(#declared #code))
    }

    /// Kani follows a path such as `alloc::fmt::format` in a crate that never declares `alloc`.
    fn undeclared_crate(&self) -> Option<TokenStream> {
        let modules = "alloc borrow boxed collections fmt rc slice str string sync vec";
        let (module, _) = self.target.strip_prefix("alloc::")?.split_once("::")?;
        modules.split(' ').any(|known| known == module).then(|| quote! { extern crate alloc; })
    }
}
