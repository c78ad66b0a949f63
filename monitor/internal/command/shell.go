package command

import (
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var (
	shells = setOf("sh bash zsh dash ash ksh ksh93 mksh rbash yash fish csh tcsh nu elvish xonsh cmd pwsh powershell")
	// scaffolding are the commands that only set the scene for others.
	scaffolding = setOf("cd source . export unset set shopt setopt unsetopt unalias alias trap true false : pwd echo printf " +
		"wait test [ exit return local read shift umask builtin disown jobs type")
)

// maxScript bounds the parser's time and its depth of recursion.
const maxScript = 64 << 10

// IsShell reports whether a Name is that of a program that runs one command after another.
func IsShell(name string) bool { return shells[name] }

// ShellText returns the script that a shell was given as an argument.
func ShellText(args []string) (text string, ok bool) {
	text, _, ok = shellOperand(args)
	return text, ok
}

// IsInteractive reports whether a shell's arguments leave it waiting for a person.
func IsInteractive(args []string) bool {
	_, file, isText := shellOperand(args)
	return !isText && len(file) == 0 ||
		slices.ContainsFunc(args, func(arg string) bool { return strings.EqualFold(arg, "-NoExit") || strings.EqualFold(arg, "/k") })
}

// shellOperand returns either the text after -c, or the script file and its arguments.
func shellOperand(args []string) (text string, file []string, isText bool) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.EqualFold(arg, "/c") || strings.EqualFold(arg, "-Command"):
			return strings.Join(args[i+1:], " "), nil, true
		case arg == "-o" || arg == "-O" || arg == "+o" || arg == "--rcfile" || arg == "--init-file":
			i++
		case len(arg) == 2 && arg[0] == '/', strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"):
			isText = isText || len(arg) <= 5 && strings.Contains(arg, "c")
		case isText:
			return arg, nil, true
		default:
			return "", args[i:], false
		}
	}
	return "", nil, false
}

func unwrapShell(self Target, name string) (Target, []string) {
	text, file, isText := shellOperand(self.Args)
	switch {
	case IsInteractive(self.Args):
	case name == "cmd" && isText:
		return self, cmdWords(self.Args)
	case isText:
		text = toolCommand(text)
		if calls := callsIn(text, 0); len(calls) == 1 {
			return self, calls[0]
		} else if len(calls) > 1 && calls[len(calls)-1][0] == "exec" {
			return self, calls[len(calls)-1]
		}
		return Target{Kind: ShellScript, Name: text, Source: self.Name}, nil
	case len(file) > 0 && (name != "pwsh" && name != "powershell" || plainlyAName(file[0])) && !readsStdin(self.Args[:len(self.Args)-len(file)]):
		return orRunner(Target{Kind: Script, Name: file[0], Args: file[1:]})
	}
	return self, nil
}

// readsStdin finds -s, after which the operands are a script's arguments and not its name.
func readsStdin(options []string) bool {
	return slices.ContainsFunc(options, func(arg string) bool {
		return len(arg) <= 5 && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "s")
	})
}

// cmdWords returns the command after /c. cmd.exe has quoting of its own, so the usual parsing leaves
// carets in the words, or the whole command in the first.
func cmdWords(args []string) []string {
	args = args[slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "/c") })+1:]
	var words []string
	for i, arg := range args {
		arg = strings.ReplaceAll(arg, "^", "")
		if i > 0 || len(args) > 1 && isAbsolute(arg) {
			words = append(words, arg)
			continue
		}
		for j, part := range strings.Split(arg, `"`) {
			if j%2 == 1 && part != "" {
				words = append(words, part)
			} else {
				words = append(words, strings.Fields(part)...)
			}
		}
	}
	return words
}

// HasMoreCommands reports whether a shell may go on to another command when its present one ends.
func HasMoreCommands(args []string) bool {
	text, isText := ShellText(args)
	if !isText {
		return true // its script is in a file, or on its stdin
	}
	script := parse(toolCommand(text))
	if script == nil {
		return true
	}
	more := len(script.Stmts) > 1
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			// `cd app && make` has nothing left to run once make has started.
			more = more || (node.Op == syntax.AndStmt || node.Op == syntax.OrStmt) && len(callsUnder(node.X, 0)) > 0
		case *syntax.WhileClause, *syntax.ForClause, *syntax.IfClause, *syntax.CaseClause, *syntax.Subshell, *syntax.Block:
			more = true
		}
		return !more
	})
	return more
}

// toolCommand returns the agent's own command from a script that ends by evaluating it.
func toolCommand(text string) string {
	if !strings.Contains(text, "eval ") {
		return text
	}
	if script := parse(text); script != nil {
		syntax.Walk(script, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "eval" {
				if inner := strings.Join(wordsOf(call)[1:], " "); len(callsIn(inner, 1)) > 0 {
					text = inner
				}
			}
			return true
		})
	}
	return text
}

// parsers are kept because each has large buffers.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func parse(text string) *syntax.File {
	if len(text) > maxScript {
		return nil
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	script, err := parser.Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	return script
}

// callsIn lists the commands of a script, without its scaffolding.
func callsIn(text string, depth int) [][]string {
	script := parse(text)
	if script == nil || depth > 2 {
		return nil
	}
	return callsUnder(script, depth)
}

func callsUnder(root syntax.Node, depth int) [][]string {
	var calls [][]string
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			return false
		case *syntax.CallExpr:
			switch words := wordsOf(node); {
			case len(words) == 0 || scaffolding[words[0]] || words[0] == "" || words[0][0] == '$':
			case node.Args[0].Lit() == "eval":
				calls = append(calls, callsIn(strings.Join(words[1:], " "), depth+1)...)
			case words[0] != "eval":
				calls = append(calls, words)
			}
			return false
		}
		return true
	})
	return calls
}

func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		var text strings.Builder
		writeParts(&text, word.Parts, false)
		words[i] = text.String()
	}
	return words
}

// writeParts removes the quoting. What only the shell could expand is written as a variable.
func writeParts(text *strings.Builder, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			writeUnescaped(text, part.Value, quoted)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			writeParts(text, part.Parts, true)
		default:
			text.WriteString("${_}")
		}
	}
}

func writeUnescaped(text *strings.Builder, literal string, quoted bool) {
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("\"$`\\", literal[i+1]) >= 0) {
			i++
		}
		text.WriteByte(literal[i])
	}
}
