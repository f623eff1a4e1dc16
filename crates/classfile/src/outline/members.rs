//! Fields, enum constants, record components and methods.

use super::{Kind, Writer, literals, modifiers, named};
use crate::Parsed;
use crate::class::{Class, Member, flag};
use crate::signature::{self, Type};

impl Writer<'_> {
    pub fn fields(&mut self, class: &Class, kind: Kind) -> Parsed<()> {
        let (constants, fields): (Vec<_>, Vec<_>) = (class.fields.iter())
            .filter(|field| !field.is_synthetic())
            .filter(|field| kind != Kind::Record || field.has(flag::STATIC))
            .partition(|field| kind == Kind::Enum && field.has(flag::ENUM));
        for (index, constant) in constants.iter().enumerate() {
            self.annotation_lines(&constant.attributes)?;
            let name = self.names.identifier(&constant.name)?;
            self.line(&(name + if index + 1 == constants.len() { ";" } else { "," }));
        }
        if kind == Kind::Enum && constants.is_empty() {
            self.line(";");
        }
        if !fields.is_empty() {
            self.paragraph();
        }
        for field in fields {
            self.annotation_lines(&field.attributes)?;
            let mut text = modifiers(if kind.is_interface() { 0 } else { field.flags });
            text += &self.type_name(&type_of(field)?)?;
            text += &format!(" {}", self.names.identifier(&field.name)?);
            // Kotlin records a default here for a field that a constructor may set otherwise.
            if let Some(constant) = &field.attributes.constant
                && field.has(flag::STATIC)
            {
                let letter = field.descriptor.bytes().next().unwrap_or_default();
                text += &format!(" = {}", literals::constant(letter, constant));
            }
            self.line(&(text + ";"));
        }
        Ok(())
    }

    pub fn components(&mut self, class: &Class) -> Parsed<String> {
        let components = class.attributes.components.as_deref().unwrap_or_default();
        let descriptors: String = components.iter().map(|it| it.descriptor.as_str()).collect();
        let canonical = format!("({descriptors})V");
        let is_varargs = (class.methods.iter())
            .any(|it| it.name == "<init>" && it.descriptor == canonical && it.has(flag::VARARGS));
        let mut texts = Vec::new();
        for (index, component) in components.iter().enumerate() {
            let annotations = self.inline_annotations(&component.attributes.annotations)?;
            let is_varargs = is_varargs && index + 1 == components.len();
            texts.push(
                annotations + &self.parameter(&type_of(component)?, &component.name, is_varargs)?,
            );
        }
        Ok(format!("({})", texts.join(", ")))
    }

    pub fn methods(&mut self, class: &Class, kind: Kind) -> Parsed<()> {
        for method in &class.methods {
            if !method.is_synthetic() && !method.has(flag::BRIDGE) && method.name != "<clinit>" {
                self.paragraph();
                self.annotation_lines(&method.attributes)?;
                let text = self.method(class, kind, method)?;
                self.line(&text);
            }
        }
        Ok(())
    }

    fn method(&mut self, class: &Class, kind: Kind, method: &Member) -> Parsed<String> {
        let erased = signature::of_method(&method.descriptor)?;
        let generic = (method.attributes.signature.as_deref())
            .and_then(|text| signature::of_method(text).ok())
            .filter(|generic| generic.parameters.len() <= erased.parameters.len());
        let declared = generic.as_ref().unwrap_or(&erased);

        let mut hidden = flag::VARARGS;
        if kind.is_interface() {
            hidden |= flag::PUBLIC | flag::ABSTRACT;
        }
        let mut text = modifiers(method.flags & !hidden);
        if kind.is_interface() && !method.has(flag::ABSTRACT | flag::STATIC | flag::PRIVATE) {
            text += "default ";
        }
        if !declared.generics.is_empty() {
            text += &(self.generics(&declared.generics)? + " ");
        }
        if method.name == "<init>" {
            text += &self.names.identifier(super::names::simple_name(class))?;
        } else {
            text += &self.type_name(&declared.result)?;
            text += &format!(" {}", self.names.identifier(&method.name)?);
        }
        let implicit = implicit_parameters(class, kind, method, &erased.parameters);
        text += &self.parameters(method, &declared.parameters, &erased.parameters, implicit)?;
        text += &match declared.throws.as_slice() {
            [] => self.clause("throws", &named(&method.attributes.throws))?,
            throws => self.clause("throws", throws)?,
        };
        if let Some(default) = &method.attributes.default {
            text += &format!(" default {}", self.value(default)?);
        }
        let has_code = !method.has(flag::ABSTRACT | flag::NATIVE);
        Ok(text + if has_code { " { /* compiled code */ }" } else { ";" })
    }

    /// The descriptor begins with the `implicit` parameters. The generic signature and the
    /// annotations leave them out or not, as the compiler pleased.
    fn parameters(
        &mut self,
        method: &Member,
        declared: &[Type],
        erased: &[Type],
        implicit: usize,
    ) -> Parsed<String> {
        let left_out = |listed: usize| erased.len().saturating_sub(listed).min(implicit);
        let declared = declared.get(implicit - left_out(declared.len())..).unwrap_or_default();
        let attributes = &method.attributes;
        let mut slot = usize::from(!method.has(flag::STATIC));
        slot += erased.iter().take(implicit).map(Type::slots).sum::<usize>();
        let mut texts = Vec::new();
        for (index, parameter) in declared.iter().enumerate().take(usize::from(u8::MAX)) {
            let position = |listed: usize| index + implicit - left_out(listed);
            let (names, annotations) =
                (&attributes.parameter_names, &attributes.parameter_annotations);
            let local =
                || attributes.first_locals.iter().find(|it| it.0 == slot).map(|it| it.1.clone());
            let name = names.get(position(names.len())).cloned().flatten().or_else(local);
            let name = name.filter(|name| super::names::is_identifier(name));
            let name = name.unwrap_or_else(|| format!("arg{index}"));
            let annotations = annotations.get(position(annotations.len()));
            let annotations = self.inline_annotations(annotations.map_or(&[], Vec::as_slice))?;
            let is_varargs = method.has(flag::VARARGS) && index + 1 == declared.len();
            texts.push(annotations + &self.parameter(parameter, &name, is_varargs)?);
            slot += parameter.slots();
        }
        Ok(format!("({})", texts.join(", ")))
    }

    fn parameter(&mut self, of: &Type, name: &str, is_varargs: bool) -> Parsed<String> {
        let (of, name) = (self.type_name(of)?, self.names.identifier(name)?);
        Ok(match of.strip_suffix("[]") {
            Some(element) if is_varargs => format!("{element}... {name}"),
            _ => format!("{of} {name}"),
        })
    }
}

/// How many parameters the compiler put first: an enum constant's name and ordinal, or an inner
/// class's outer instance.
fn implicit_parameters(class: &Class, kind: Kind, method: &Member, erased: &[Type]) -> usize {
    match erased {
        _ if method.name != "<init>" => 0,
        [name, Type::Primitive("int"), ..] if kind == Kind::Enum && name.is("java/lang/String") => {
            2
        }
        [first, ..] if !class.has(flag::STATIC) => {
            usize::from(class.outer().is_some_and(|outer| first.is(outer)))
        }
        _ => 0,
    }
}

fn type_of(field: &Member) -> Parsed<Type> {
    let generic = field.attributes.signature.as_deref().and_then(|it| signature::of_field(it).ok());
    generic.map_or_else(|| signature::of_field(&field.descriptor), Ok)
}
