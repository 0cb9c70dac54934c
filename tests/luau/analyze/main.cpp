// `luau-analyze old|new DEFINITIONS SCRIPT..`: checks and lints scripts with one of Luau's two type solvers, as Roblox
// Studio and luau-lsp do. It prints `FILE:LINE:COLUMN: MESSAGE` for each problem, and fails if there is any.
//
// A script is `--!strict` unless it says otherwise. `require("./Name")` and `require(script.Parent.Name)` both find
// `Name.luau` beside it.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "Luau/BuiltinDefinitions.h"
#include "Luau/ExperimentalFlags.h"
#include "Luau/Frontend.h"

LUAU_FASTFLAG(LuauSolverV2)

namespace {

std::optional<std::string> read(const std::string& path) {
    std::ifstream file(path);
    if (!file) return std::nullopt;
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

struct Files : Luau::FileResolver {
    std::optional<Luau::SourceCode> readSource(const Luau::ModuleName& name) override {
        const auto text = read(name);
        if (!text) return std::nullopt;
        return Luau::SourceCode{*text, Luau::SourceCode::Module};
    }

    // `context` is what the expression's left side has resolved to, or else the script in which it stands.
    std::optional<Luau::ModuleInfo> resolveModule(const Luau::ModuleInfo* context, Luau::AstExpr* expression,
                                                  const Luau::TypeCheckLimits&) override {
        if (!context) return std::nullopt;
        const std::filesystem::path from = context->name;
        const auto module = [](const std::filesystem::path& path) {
            return Luau::ModuleInfo{path.lexically_normal().string() + ".luau"};
        };
        if (const auto* global = expression->as<Luau::AstExprGlobal>(); global && global->name == "script") {
            return *context;
        }
        if (const auto* field = expression->as<Luau::AstExprIndexName>()) {
            if (field->index == "Parent") return Luau::ModuleInfo{from.parent_path().string()};
            return module(from / field->index.value);
        }
        if (const auto* text = expression->as<Luau::AstExprConstantString>()) {
            return module(from.parent_path() / std::string(text->value.data, text->value.size));
        }
        return std::nullopt;
    }
};

// Luau's own commands turn on every finished change that is still behind a flag.
void enable_finished_changes() {
    for (auto* flag = Luau::FValue<bool>::list; flag; flag = flag->next) {
        const bool is_change = std::string_view(flag->name).substr(0, 4) == "Luau";
        if (is_change && !Luau::isAnalysisFlagExperimental(flag->name)) flag->value = true;
    }
}

}  // namespace

int main(int count, char** given) {
    const std::vector<std::string> arguments(given + 1, given + count);
    const auto definitions = arguments.size() > 2 ? read(arguments[1]) : std::nullopt;
    if (!definitions || (arguments[0] != "old" && arguments[0] != "new")) {
        std::cerr << "usage: luau-analyze old|new DEFINITIONS SCRIPT..\n";
        return 2;
    }
    enable_finished_changes();
    FFlag::LuauSolverV2.value = arguments[0] == "new";

    bool has_failed = false;
    const auto report = [&](const std::string& file, const Luau::Location& place, std::string message) {
        std::replace(message.begin(), message.end(), '\n', ' ');
        std::cout << file << ':' << place.begin.line + 1 << ':' << place.begin.column + 1 << ": " << message << '\n';
        has_failed = true;
    };

    Files files;
    Luau::NullConfigResolver configs;
    configs.defaultConfig.mode = Luau::Mode::Strict;
    Luau::FrontendOptions options;
    options.runLintChecks = true;
    Luau::Frontend frontend(&files, &configs, options);
    Luau::registerBuiltinGlobals(frontend, frontend.globals);
    const auto loaded =
        frontend.loadDefinitionFile(frontend.globals, frontend.globals.globalScope, *definitions, "@host", false);
    for (const auto& error : loaded.parseResult.errors) report(arguments[1], error.getLocation(), error.getMessage());
    if (loaded.module) {
        for (const auto& error : loaded.module->errors) report(arguments[1], error.location, Luau::toString(error));
    }
    if (!loaded.success) return 2;
    Luau::freeze(frontend.globals.globalTypes);

    for (auto script = arguments.begin() + 2; script != arguments.end(); ++script) {
        const auto name = std::filesystem::path(*script).lexically_normal().string();
        frontend.check(name);
        const auto result = frontend.getCheckResult(name, false);
        if (!result) {
            report(name, {}, "it cannot be read");
            continue;
        }
        for (const auto& error : result->errors) report(name, error.location, Luau::toString(error));
        for (const auto& lint : result->lintResult.warnings) report(name, lint.location, lint.text);
    }
    return has_failed ? 1 : 0;
}
