//! Checks the exchange against a CSV file of test vectors. The README describes its columns.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use exchange::{Limits, Mode, Price, Trade, exchange};

const HEADER: &str = "price_n,price_d,max_wheat_send,max_wheat_receive,max_sheep_send,\
                      max_sheep_receive,mode,outcome,wheat_received,sheep_sent,wheat_stays";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [path] = &arguments[..] else {
        eprintln!("usage: cargo run --example check_vectors -- VECTORS.csv");
        return ExitCode::from(2);
    };
    match check_file(Path::new(path)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}: {error}", path.display());
            ExitCode::FAILURE
        }
    }
}

fn check_file(path: &Path) -> Result<(), Box<dyn Error>> {
    let text = fs::read_to_string(path)?;
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.is_empty());
    if lines.next().is_none_or(|(line, _)| line != HEADER) {
        return Err(format!("the first line must be `{HEADER}`").into());
    }

    let (mut rows, mut wrong) = (0, 0);
    for (line, number) in lines {
        rows += 1;
        if let Err(error) = check_row(line) {
            eprintln!("line {number}: {error}");
            wrong += 1;
        }
    }
    println!("{} of {rows} vectors agree", rows - wrong);
    match (rows, wrong) {
        (0, _) => Err("there are no vectors".into()),
        (_, 0) => Ok(()),
        _ => Err("not every vector agrees".into()),
    }
}

fn check_row(line: &str) -> Result<(), Box<dyn Error>> {
    let columns: Vec<_> = line.splitn(8, ',').collect();
    let [n, d, wheat_send, wheat_receive, sheep_send, sheep_receive, mode, expected] = columns[..]
    else {
        return Err("too few columns".into());
    };
    let price = Price { n: n.parse()?, d: d.parse()? };
    let limits = Limits {
        max_wheat_send: wheat_send.parse()?,
        max_wheat_receive: wheat_receive.parse()?,
        max_sheep_send: sheep_send.parse()?,
        max_sheep_receive: sheep_receive.parse()?,
    };
    let mode = match mode {
        "normal" => Mode::Normal,
        "strict_send" => Mode::StrictSend,
        "strict_receive" => Mode::StrictReceive,
        other => return Err(format!("unknown mode `{other}`").into()),
    };

    let actual = match exchange(price, limits, mode) {
        Ok(Trade { wheat_received, sheep_sent, wheat_stays }) => {
            format!("ok,{wheat_received},{sheep_sent},{wheat_stays}")
        }
        Err(error) => format!("{},,,", outcome_name(error)),
    };
    if actual != expected {
        return Err(format!("expected `{expected}`, got `{actual}`").into());
    }
    Ok(())
}

fn outcome_name(error: exchange::Error) -> &'static str {
    match error {
        exchange::Error::InvalidInput => "invalid_input",
        exchange::Error::Overflow => "overflow",
        exchange::Error::WheatOutOfBounds => "wheat_out_of_bounds",
        exchange::Error::SheepOutOfBounds => "sheep_out_of_bounds",
        exchange::Error::FavoredSheep => "favored_sheep",
        exchange::Error::FavoredWheat => "favored_wheat",
        exchange::Error::PriceError => "price_error",
        exchange::Error::NoSheepSent => "no_sheep_sent",
    }
}
