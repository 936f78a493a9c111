//! Compiles what defines, uses and scopes names.

use super::Compiler;
use crate::grammar::rules::ast::{Path, Statement};
use crate::grammar::view::rules::{NameRole, Namespace};

impl Compiler<'_> {
    pub(super) fn names(&mut self) {
        let declared = self
            .sources
            .statements
            .iter()
            .filter_map(|statement| if let Statement::Names(names) = statement { Some(names) } else { None });
        for names in declared.chain(&self.overlay.locals) {
            let mut roles = vec![NameRole::None; self.view.symbols.len()];
            for list in self.view.symbols.iter().filter_map(|symbol| symbol.list()) {
                if list.max > 1 && list.separator.is_none() && self.view[list.item].recursive {
                    roles[list.item.index()] = NameRole::Statement;
                }
            }
            let given: [(&[Path], _); 3] = [
                (&names.scopes, NameRole::Scope),
                (&names.uses, NameRole::Use),
                (&names.defines, NameRole::Definition),
            ];
            for (paths, role) in given {
                for (path, symbol) in
                    paths.iter().flat_map(|path| self.symbols(path).into_iter().map(move |symbol| (path, symbol)))
                {
                    let is_bare_token = role == NameRole::Use && path.0.len() == 1 && self.view[symbol].is_token();
                    roles[symbol.index()] = if is_bare_token { NameRole::Reference } else { role };
                }
            }
            let mut namespace = Namespace {
                roles,
                built_in: names.built_in.iter().cloned().collect(),
                fallbacks: names.built_in.clone(),
            };
            // Who writes a name into a template means that name.
            let mut spelt = Vec::new();
            for tree in &self.spelt {
                // A compiled parser may find a use where the template's tree has a name in another role.
                let may_be_use = |node: usize| {
                    namespace.roles[tree.nodes[node].symbol.index()] == NameRole::Reference
                        || tree.is_use(self.view, &namespace, node)
                };
                let uses = (0..tree.nodes.len()).filter(|&node| may_be_use(node));
                spelt.extend(uses.map(|node| tree.text_of(tree.name_in(self.view, node)).to_vec()));
            }
            namespace.built_in.extend(spelt);
            self.view.rules.namespaces.push(namespace);
        }
    }
}
