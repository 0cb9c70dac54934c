//! A C header with a struct of handles. It is also C++.

use super::{Kind, Names, Scalar, spelling};

pub fn write(names: &Names) -> Vec<String> {
    let (name, function) = (names.identifier.pascal(), names.identifier.snake());
    let guard = format!("ETHO_{}_H", function.to_uppercase());
    let mut lines =
        vec![format!("#ifndef {guard}\n#define {guard}\n\n#include \"etho.h\"\n\ntypedef struct {name} {{")];
    // C allows no empty struct, so a library's gets this field too.
    lines.push("    EthoBehavior behavior;".into());
    for item in &names.items {
        let handle = match item.kind {
            Kind::Key | Kind::List => "EthoKey",
            Kind::Event => "EthoEvent",
            Kind::Action | Kind::Command | Kind::Query => "EthoCall",
        };
        lines.push(format!("    {handle} {};", item.identifier.snake()));
    }
    lines.push(format!("}} {name};\n\n// Binds every name, and checks its types against the crowd's pack."));
    lines.push(format!("static inline EthoResult {function}_bind(EthoCrowd crowd, {name} *names) {{"));
    lines.push(match names.behavior {
        Some(behavior) => {
            format!("    EthoResult result = etho_crowd_behavior(crowd, {}, &names->behavior);", quoted(behavior))
        }
        None => "    EthoResult result = ((void)crowd, names->behavior.id = 0, ETHO_OK);".into(),
    });
    for item in &names.items {
        let spelt = |ty: &Scalar| format!("ETHO_TYPE_{}", ty.title().to_uppercase());
        let mut arguments = vec![quoted(item.name)];
        lines.push("    if (result == ETHO_OK) {".into());
        match (item.kind, item.types.len()) {
            (Kind::Key, _) => arguments.extend(item.types.iter().map(spelt)),
            (_, 0) => arguments.push("NULL, 0".into()),
            (_, count) => {
                let types: Vec<_> = item.types.iter().map(spelt).collect();
                lines.push(format!("        const EthoType types[] = {{{}}};", types.join(", ")));
                arguments.push(format!("types, {count}"));
            }
        }
        arguments.extend(item.result.iter().map(spelt));
        let (word, field) = (item.kind.word(), item.identifier.snake());
        lines.push(format!(
            "        result = etho_crowd_{word}(crowd, {}, &names->{field});\n    }}",
            arguments.join(", ")
        ));
    }
    lines.push("    return result;\n}\n\n#endif".into());
    lines
}

fn quoted(text: &str) -> String {
    spelling::quoted(text, |letter| spelling::by_bytes(letter, |byte| format!("\\{byte:03o}")))
}
