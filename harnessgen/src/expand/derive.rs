//! The derives of `Arbitrary`, `BoundedArbitrary` and `Invariant`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Error, Field, Fields, parse_quote};

use crate::compact;

/// A struct, or one variant of an enum.
struct Shape<'a> {
    path: TokenStream,
    /// The path as a witness shows it.
    label: String,
    fields: &'a Fields,
    attributes: &'a [Attribute],
}

impl<'a> Shape<'a> {
    fn all(input: &'a DeriveInput) -> syn::Result<Vec<Self>> {
        let name = &input.ident;
        match &input.data {
            Data::Struct(data) => {
                let (fields, attributes) = (&data.fields, &input.attrs[..]);
                Ok(vec![Self { path: quote!(Self), label: name.to_string(), fields, attributes }])
            }
            Data::Enum(data) => Ok(data
                .variants
                .iter()
                .map(|syn::Variant { ident, fields, attrs, .. }| Self {
                    path: quote!(Self::#ident),
                    label: format!("{name}::{ident}"),
                    fields,
                    attributes: attrs,
                })
                .collect()),
            Data::Union(_) => Err(Error::new_spanned(name, "this cannot be derived for a union")),
        }
    }

    /// A safety constraint knows a field by its name.
    fn variables(&self) -> Vec<Ident> {
        let variable = |(index, field): (usize, &Field)| {
            field.ident.clone().unwrap_or_else(|| format_ident!("__refute_field_{index}"))
        };
        self.fields.iter().enumerate().map(variable).collect()
    }

    /// Both the pattern that takes the shape apart and the expression that builds it.
    fn of_variables(&self) -> TokenStream {
        let (path, members, variables) = (&self.path, self.fields.members(), self.variables());
        quote!(#path { #(#members: #variables),* })
    }

    fn constraints(&self) -> syn::Result<Vec<syn::Expr>> {
        let attributes = self.attributes.iter().chain(self.fields.iter().flat_map(|f| &f.attrs));
        attributes
            .filter(|a| a.path().is_ident("safety_constraint"))
            .map(|a| a.parse_args())
            .collect()
    }

    fn make(&self) -> syn::Result<TokenStream> {
        let draws = self.fields.iter().zip(self.fields.members()).map(|(field, member)| {
            let (ty, label) = (&field.ty, compact(&member));
            match is_bounded(field) {
                true => quote!(::kani::internal::bounded_part::<#ty, __REFUTE_N>(#label)),
                false => quote!(::kani::internal::part::<#ty>(#label)),
            }
        });
        let (variables, value) = (self.variables(), self.of_variables());
        let constraints = self.constraints()?;
        let borrowed = if constraints.is_empty() { &[] } else { &variables[..] };
        Ok(quote!({
            let (#(#variables,)*) = (#(#draws,)*);
            {
                #(let #borrowed = &#borrowed;)*
                #(::kani::assume!(#constraints, "it is a `safety_constraint`", origin = type_invariant);)*
            }
            #value
        }))
    }

    /// A match arm that writes the value as an expression.
    fn show(&self) -> TokenStream {
        let (open, close) = match self.fields {
            Fields::Named(_) => (" { ", " }"),
            Fields::Unnamed(_) => ("(", ")"),
            Fields::Unit => ("", ""),
        };
        let fields = self.fields.iter().zip(self.variables()).enumerate();
        let fields = fields.map(|(index, (field, variable))| {
            let separator = if index == 0 { "" } else { ", " };
            let name = field.ident.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            let source =
                if is_bounded(field) { quote!(BoundedArbitrary) } else { quote!(Arbitrary) };
            quote!(::kani::#source::__show(#variable, __refute_out.text(#separator).text(#name));)
        });
        let (pattern, start) = (self.of_variables(), format!("{}{open}", self.label));
        quote!(#pattern => { __refute_out.text(#start); #(#fields)* __refute_out.text(#close); })
    }
}

fn is_bounded(field: &Field) -> bool {
    field.attrs.iter().any(|attribute| attribute.path().is_ident("bounded"))
}

fn is_packed(input: &DeriveInput) -> bool {
    input.attrs.iter().any(|a| a.path().is_ident("repr") && compact(a).contains("packed"))
}

/// The body of `any` or `bounded_any`, followed by the method that shows its result.
fn make_and_show(input: &DeriveInput) -> syn::Result<TokenStream> {
    let shapes = Shape::all(input)?;
    let makes = shapes.iter().map(Shape::make).collect::<syn::Result<Vec<_>>>()?;
    let make = match &makes[..] {
        [] => quote!(::core::panic!("an enum without variants has no value")),
        [only] => only.clone(),
        [others @ .., last] => {
            let indices = (0..others.len()).map(Literal::usize_unsuffixed);
            let index = if others.len() < 256 { quote!(u8) } else { quote!(u32) };
            let last_index = others.len() as u32;
            quote! {
                ::kani::internal::before_variant(::core::stringify!(#index), #last_index);
                match ::kani::internal::part::<#index>("variant") {
                    #(#indices => #others,)*
                    _ => #last,
                }
            }
        }
    };
    let arms = shapes.iter().map(Shape::show);
    // The fields of a packed struct cannot be borrowed, so its witness lists them one by one.
    let show = (!is_packed(input) && !shapes.is_empty()).then(|| {
        quote! {
            fn __show(&self, __refute_out: &mut ::kani::internal::Printer) {
                match self { #(#arms)* }
            }
        }
    });
    Ok(quote!({ #make } #show))
}

/// `bound` gives the trait that each type parameter must implement.
fn implement(
    input: &DeriveInput,
    name: TokenStream,
    bound: impl Fn(&Ident) -> TokenStream,
    items: TokenStream,
) -> TokenStream {
    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        let bound = bound(&parameter.ident);
        parameter.bounds.push(parse_quote!(::kani::#bound));
    }
    let (parameters, arguments, conditions) = generics.split_for_impl();
    let ty = &input.ident;
    quote!(impl #parameters ::kani::#name for #ty #arguments #conditions { #items })
}

pub(super) fn arbitrary(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut input = input.clone();
    // `#[bounded]` is meant for the other derive.
    let unbound = |field: &mut Field| field.attrs.retain(|a| !a.path().is_ident("bounded"));
    match &mut input.data {
        Data::Struct(data) => data.fields.iter_mut().for_each(unbound),
        Data::Enum(data) => data.variants.iter_mut().flat_map(|v| &mut v.fields).for_each(unbound),
        Data::Union(_) => {}
    }
    let rest = make_and_show(&input)?;
    let block =
        implement(&input, quote!(Arbitrary), |_| quote!(Arbitrary), quote!(fn any() -> Self #rest));
    // This tells a generated harness that the fields say as much as the generator does.
    let is_plain =
        Shape::all(&input)?.iter().all(|shape| shape.constraints().is_ok_and(|all| all.is_empty()));
    let mark = is_plain.then(|| quote!(#[automatically_derived]));
    Ok(quote!(#mark #block))
}

pub(super) fn bounded_arbitrary(input: &DeriveInput) -> syn::Result<TokenStream> {
    let shapes = Shape::all(input)?;
    let bound = |parameter: &Ident| {
        let mut fields = shapes.iter().flat_map(|shape| shape.fields);
        match fields.any(|field| is_bounded(field) && *parameter == compact(&field.ty)) {
            true => quote!(BoundedArbitrary),
            false => quote!(Arbitrary),
        }
    };
    let rest = make_and_show(input)?;
    let items = quote!(fn bounded_any<const __REFUTE_N: usize>() -> Self #rest);
    Ok(implement(input, quote!(BoundedArbitrary), bound, items))
}

pub(super) fn invariant(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut arms = Vec::new();
    for shape in Shape::all(input)? {
        let (pattern, variables) = (shape.of_variables(), shape.variables());
        let constraints = shape.constraints()?;
        arms.push(quote! {
            #pattern => true #(&& ::kani::Invariant::is_safe(#variables))* #(&& (#constraints))*,
        });
    }
    let items = quote!(fn is_safe(&self) -> bool { match self { #(#arms)* _ => true } });
    Ok(implement(input, quote!(Invariant), |_| quote!(Invariant), items))
}
