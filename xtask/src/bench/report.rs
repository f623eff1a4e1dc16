//! Figures beside their targets.

use std::time::Instant;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    None,
}

#[derive(Default)]
pub struct Report {
    rows: Vec<String>,
}

impl Report {
    pub fn add(&mut self, work: &str, figure: f64, unit: &str, target: Target) {
        let target = match target {
            Target::AtMost(most) => {
                format!("at most {most} {unit}{}", if figure > most { " (**missed**)" } else { "" })
            }
            Target::None => String::new(),
        };
        let decimals = [100.0, 10.0].into_iter().filter(|&step| figure.abs() < step).count();
        let row = format!("| {work} | {figure:.decimals$} {unit} | {target} |");
        eprintln!("{row}");
        self.rows.push(row);
    }

    pub fn print(&self) {
        println!("\n| Work | Figure | Target |\n|---|---|---|\n{}", self.rows.join("\n"));
    }
}

pub fn median(figures: impl IntoIterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.into_iter().collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
