//! `etho lsp`.

use std::io::{BufReader, stdin, stdout};

use crate::exit::{Exit, Outcome, Stop};
use crate::files::{self, Disk};
use crate::report::Message;
use crate::terminal::cause;

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing. Some editors pass it to every server
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    exclude: files::Exclude,
}

pub fn run(args: &Args) -> Outcome {
    match etho_lsp::serve(&Disk::default(), args.exclude.patterns()?, BufReader::new(stdin()), stdout().lock()) {
        Ok(true) => Ok(Exit::Fine),
        // The protocol asks for this status if the editor leaves without `shutdown`.
        Ok(false) => Ok(Exit::Failed),
        Err(error) => {
            let message = Message::error("broken-connection", format!("cannot talk to the editor: {}", cause(&error)));
            Err(Stop::usage(
                message.help("`etho lsp` is started by an editor, and speaks the Language Server Protocol"),
            ))
        }
    }
}
