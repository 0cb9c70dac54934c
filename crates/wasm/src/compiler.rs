//! The compiler module's exports.

use std::cell::RefCell;

use etho_compiler::{Diagnostic, Location, MemorySources, Options, Report};

use crate::input::with_input;
use crate::output::{put_array, put_bytes, put_each, put_nothing, put_number, put_string};

thread_local! {
    static SOURCES: RefCell<MemorySources> = RefCell::default();
    static ENTRIES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// The input is a path of `path_size` bytes, and then the file's content.
#[unsafe(no_mangle)]
extern "C" fn add_file(path_size: usize) {
    with_input(|input| {
        let (path, content) = input.array::<u8>().split_at(path_size);
        SOURCES.with_borrow_mut(|sources| sources.insert(&String::from_utf8_lossy(path), content));
    });
}

#[unsafe(no_mangle)]
extern "C" fn add_entry() {
    ENTRIES.with_borrow_mut(|entries| entries.push(with_input(|input| input.string().into())));
}

#[unsafe(no_mangle)]
extern "C" fn compile(strip: u32) {
    put_report(&etho_compiler::compile(&SOURCES.take(), &ENTRIES.take(), &Options::new().strip(strip != 0)));
}

#[unsafe(no_mangle)]
extern "C" fn check() {
    put_report(&etho_compiler::check(&SOURCES.take(), &ENTRIES.take()));
}

fn put_report(report: &Report) {
    put_array(|| {
        report.pack().map_or_else(|| put_nothing(), put_bytes);
        put_each(report.diagnostics(), put_diagnostic);
    });
}

fn put_diagnostic(diagnostic: &Diagnostic) {
    put_array(|| {
        put_string(&diagnostic.severity().to_string());
        put_string(diagnostic.code().name());
        put_string(diagnostic.message());
        diagnostic.help().map_or_else(|| put_nothing(), put_string);
        put_string(&diagnostic.to_string());
        put_location(diagnostic.location());
        put_each(diagnostic.related(), |related| {
            put_array(|| {
                put_string(related.message());
                put_location(related.location());
            });
        });
    });
}

fn put_location(location: &Location) {
    put_array(|| {
        put_string(location.file());
        for number in [location.line(), location.column(), location.end_line(), location.end_column()] {
            put_number(number.into());
        }
    });
}
