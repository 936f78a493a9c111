// Usage: java -cp ANTLR_JAR scripts/AntlrCheck.java GMUT INDEX [COUNT]
//
// Gives real ANTLR what gmut generates and mutates, and prints how much of it ANTLR parses to its end with no error.
// INDEX has a header and then these tab-separated columns: grammar, lexer or "-", start rule, licence, examples.

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.LexerInterpreter;
import org.antlr.v4.runtime.ParserInterpreter;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATNConfig;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.Transition;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.tool.Grammar;
import org.antlr.v4.tool.GrammarTransformPipeline;

public class AntlrCheck {
    private static final String MAX_GENERATED_LEN = "400";

    /** ANTLR takes exponential time on some ambiguous text. Such an input counts as not accepted. */
    private static final int SECONDS_PER_INPUT = 3;
    private static final String OUT_OF_TIME = "out of time";

    /** One grammar in ANTLR's interpreters, which need no generated code. */
    static class Judge extends BaseErrorListener {
        private final LexerInterpreter lexer;
        private final ParserInterpreter parser;
        private final int start;
        private long deadline;

        Judge(Path grammarFile, Path lexerFile, String startRule) throws Exception {
            Tool tool = new Tool(new String[] {"-lib", grammarFile.getParent().toString()});
            Grammar tokens = lexerFile == null ? null : load(tool, lexerFile, null);
            Grammar grammar = load(tool, grammarFile, tokens);
            lexer = (tokens == null ? grammar : tokens).createLexerInterpreter(CharStreams.fromString(""));
            parser = grammar.createParserInterpreter(new CommonTokenStream(lexer));
            start = grammar.getRule(startRule).index;
            var usual = parser.getInterpreter();
            parser.setInterpreter(new ParserATNSimulator(parser, usual.atn, usual.decisionToDFA, usual.getSharedContextCache()) {
                @Override
                protected ATNConfig getEpsilonTarget(ATNConfig from, Transition by, boolean collects, boolean inContext, boolean isFull, boolean skipsEnd) {
                    if (System.currentTimeMillis() > deadline) {
                        throw new ParseCancellationException(OUT_OF_TIME);
                    }
                    return super.getEpsilonTarget(from, by, collects, inContext, isFull, skipsEnd);
                }
            });
            for (Recognizer<?, ?> recognizer : List.of(lexer, parser)) {
                recognizer.removeErrorListeners();
                recognizer.addErrorListener(this);
            }
        }

        private static Grammar load(Tool tool, Path file, Grammar tokens) {
            var syntax = tool.parseGrammar(file.toString());
            Grammar grammar = tokens == null ? tool.createGrammar(syntax) : new Grammar(tool, syntax) {
                // The tokens come from the loaded lexer, not from a generated file.
                @Override
                public void importTokensFromTokensFile() {
                    importVocab(tokens);
                }
            };
            GrammarTransformPipeline.setGrammarPtr(grammar, syntax);
            grammar.fileName = file.toString();
            tool.process(grammar, false);
            return grammar;
        }

        @Override
        public void syntaxError(Recognizer<?, ?> by, Object at, int line, int column, String message, RecognitionException e) {
            throw new ParseCancellationException(line + ":" + column + " " + message);
        }

        /** The first error, or null. */
        String fault(String input) {
            deadline = System.currentTimeMillis() + 1000 * SECONDS_PER_INPUT;
            lexer.setInputStream(CharStreams.fromString(input));
            var stream = new CommonTokenStream(lexer);
            parser.setInputStream(stream);
            try {
                parser.parse(start);
                Token next = stream.LT(1);
                return next.getType() == Token.EOF ? null : "stopped before " + next;
            } catch (ParseCancellationException | java.util.EmptyStackException error) {
                return error.toString();
            }
        }
    }

    /** Runs gmut, and gives each distinct output. */
    static Set<String> outputs(List<String> command) throws Exception {
        Path folder = Files.createTempDirectory("gmut-antlr");
        var arguments = new ArrayList<>(command);
        arguments.addAll(List.of("--seed", "1", "-o", folder.toString()));
        if (new ProcessBuilder(arguments).inheritIO().start().waitFor() != 0) {
            throw new IllegalStateException("failed: " + arguments);
        }
        var outputs = new LinkedHashSet<String>();
        try (var files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                outputs.add(new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
                Files.delete(file);
            }
        }
        Files.delete(folder);
        return outputs;
    }

    public static void main(String[] args) throws Exception {
        Path index = Path.of(args[1]).toAbsolutePath();
        String count = args.length > 2 ? args[2] : "100";
        String[] kinds = {"generated", "mutants"};
        int[] accepted = new int[2], total = new int[2];
        for (String line : Files.readAllLines(index).stream().skip(1).toList()) {
            String[] row = line.split("\t");
            Path grammar = index.resolveSibling(row[0]);
            var judge = new Judge(grammar, row[1].equals("-") ? null : index.resolveSibling(row[1]), row[2]);
            var common = List.of("-g", grammar.toString(), "--start", row[2], "-n", count);
            var generate = new ArrayList<>(List.of(args[0], "gen", "--max-len", MAX_GENERATED_LEN));
            var mutate = new ArrayList<>(List.of(args[0], "mutate"));
            for (String example : row[4].split(" ")) {
                mutate.add(index.resolveSibling(example).toString());
            }
            for (int kind = 0; kind < kinds.length; kind++) {
                var command = kind == 0 ? generate : mutate;
                command.addAll(common);
                Set<String> inputs = outputs(command);
                List<String> faults = inputs.stream().map(judge::fault).filter(fault -> fault != null).toList();
                total[kind] += inputs.size();
                accepted[kind] += inputs.size() - faults.size();
                List<String> errors = faults.stream().filter(fault -> !fault.endsWith(OUT_OF_TIME)).toList();
                if (!errors.isEmpty()) {
                    System.out.printf("%s: refuses %d of %d %s: %.200s%n", row[0], errors.size(), inputs.size(), kinds[kind], errors.get(0));
                }
                if (errors.size() < faults.size()) {
                    System.out.printf("%s: %s on %d %s%n", row[0], OUT_OF_TIME, faults.size() - errors.size(), kinds[kind]);
                }
            }
        }
        for (int kind = 0; kind < kinds.length; kind++) {
            System.out.printf("ANTLR accepts %d of %d %s%n", accepted[kind], total[kind], kinds[kind]);
        }
    }
}
