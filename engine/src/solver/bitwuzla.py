"""Answers SMT-LIB queries on standard input with Bitwuzla, as the Z3 program does.

The arguments are the folder that holds the module, and the start of the line that ends each query and each reply.
"""
import sys

FOLDER: str = sys.argv[1]
END: str = sys.argv[2]
sys.path.insert(0, FOLDER)

import bitwuzla


def answer(query: str) -> str:
    problem, _, wanted = query.partition("(check-sat)")
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(problem, False, False)
    solver = parser.bitwuzla()
    result = solver.check_sat()
    if result != bitwuzla.Result.SAT:
        return "unsat" if result == bitwuzla.Result.UNSAT else "unknown"
    names = wanted.replace("(", " ").replace(")", " ").split()[1:]
    return "sat\n" + " ".join(f"({name} {solver.get_value(parser.parse_term(name))})" for name in names)


lines: list[str] = []
for line in sys.stdin:
    if line.startswith(END):
        print(answer("".join(lines)), line.strip(), sep="\n", flush=True)
        lines.clear()
    else:
        lines.append(line)
