//! Constants as Java writes them.

use crate::pool::Constant;

/// `letter` is that of its type in a descriptor.
pub fn constant(letter: u8, constant: &Constant) -> String {
    match *constant {
        Constant::Int(value) if letter == b'Z' => (value != 0).to_string(),
        Constant::Int(value) if letter == b'C' => quoted('\'', [value as u16]),
        Constant::Int(value) => value.to_string(),
        Constant::Long(value) => format!("{value}L"),
        Constant::Float(value) if value.is_finite() => format!("{value:?}f"),
        Constant::Double(value) if value.is_finite() => format!("{value:?}"),
        Constant::Float(value) => format!("{:?}f / 0.0f", dividend(value.into())),
        Constant::Double(value) => format!("{:?} / 0.0", dividend(value)),
        Constant::Text(ref units) => quoted('"', units.iter().copied()),
    }
}

/// Infinities and NaN have no literal, so they are written as a division by zero.
fn dividend(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.signum() }
}

/// A name from a class file, in a form that can't end the line comment that it stands in.
pub fn commented(name: &str) -> String {
    name.replace(|letter: char| letter.is_control() || letter == '\\', "?")
}

fn quoted(quote: char, units: impl IntoIterator<Item = u16>) -> String {
    let mut text = String::from(quote);
    for letter in char::decode_utf16(units) {
        match letter {
            Ok('\n') => text += "\\n",
            Ok('\r') => text += "\\r",
            Ok('\t') => text += "\\t",
            Ok(letter) if letter == quote || letter == '\\' => text.extend(['\\', letter]),
            Ok(letter) if matches!(letter, ' '..='~') || letter.is_alphanumeric() => {
                text.push(letter)
            }
            Ok(letter) => text.extend(letter.encode_utf16(&mut [0; 2]).iter().copied().map(escape)),
            Err(half) => text += &escape(half.unpaired_surrogate()),
        }
    }
    text.push(quote);
    text
}

fn escape(unit: u16) -> String {
    format!("\\u{unit:04x}")
}
