package redact

import "strings"

// passwordFlags lists the programs for which a short flag gives a password.
var passwordFlags = map[string]string{
	"-p": "sshpass login mongo mongosh mongodump mongorestore cqlsh cypher-shell",
	"-P": "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool", //nolint:misspell // Mosquitto is a program.
	"-a": "redis-cli valkey-cli",
	"-w": "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami",
}

// commandPassword finds a password that only the program's name shows to be one.
func commandPassword(text string, word span) span {
	flag := word.in(text)
	if flag == "chpasswd" { // as in echo "me:password" | chpasswd
		return echoedPassword(text, word)
	}
	if len(flag) < 2 || flag[0] != '-' || !endsWithAny(text[:word.start], blanks) {
		return span{}
	}
	var value span
	switch {
	case strings.HasPrefix(flag, "-p") && !startsWithAny(text[word.start+2:], blanks):
		if containsOneOf(lineBefore(text, word.start), "mysql mariadb") {
			value = argumentAt(text, word.start+2)
		}
		if oneOf(flag, "-passin -passout -pass") && strings.HasPrefix(text[word.end:], " pass:") { // openssl
			value = argumentAt(text, word.end+len(" pass:"))
		}
	case passwordFlags[flag] != "" && runs(lineBefore(text, word.start), passwordFlags[flag]):
		value = flagValue(text, word)
	}
	// A port is given with -p too, as in "docker run --name mongo -p 27017:27017".
	if !chosenPassword("", value.in(text)) || strings.Contains(value.in(text), ":") && consistsOf(value.in(text), digits+":.") {
		return span{}
	}
	return value
}

// echoedPassword finds the password in a "user:password" that is piped into a command.
func echoedPassword(text string, command span) span {
	before := lineBefore(text, command.start)
	echo := strings.LastIndex(before, "echo ")
	if echo < 0 {
		return span{}
	}
	login := argumentAt(text, command.start-len(before)+echo+len("echo "))
	if _, value, _ := strings.Cut(login.in(text), ":"); chosenPassword("", value) {
		return span{login.end - len(value), login.end}
	}
	return span{}
}

// runs reports whether the last command of a line names one of some programs, and no later program that has the same flags.
func runs(line, programs string) (named bool) {
	for field := range strings.FieldsSeq(line[strings.LastIndexAny(line, "|;&")+1:]) {
		field = field[strings.LastIndexAny(field, quotes+"/")+1:]
		named = oneOf(field, programs) || named && !oneOf(field, "ssh scp sftp mkdir")
	}
	return named
}

// flagValue returns the argument after a flag, in a command or in a list of arguments.
func flagValue(text string, flag span) span {
	if startsWithAny(text[flag.end:], quotes) {
		// A parser's declaration, such as add_argument("--password", "-p"), has no value.
		value, _ := quotedAt(text, skipAny(text, flag.end+1, blanks+","))
		if strings.Contains(value.in(text), " ") {
			return span{}
		}
		return value
	}
	if next, ok := strings.CutPrefix(strings.TrimPrefix(ahead(text, flag.end, reach), "\r"), "\n"); ok && strings.HasSuffix(lineBefore(text, flag.start), "- ") {
		if item, ok := strings.CutPrefix(strings.TrimLeft(next, blanks+"+"), "- "); ok { // a list in YAML
			return argumentAt(text, flag.end+len(ahead(text, flag.end, reach))-len(item))
		}
	}
	if !strings.HasPrefix(text[flag.end:], " ") {
		return span{}
	}
	value := argumentAt(text, flag.end+1)
	fields := strings.Fields(strings.ToLower(lineBefore(text, flag.start)))
	inSentence := len(fields) > 0 && oneOf(fields[len(fields)-1], smallWords) || oneOf(value.in(text), smallWords)
	if inSentence || allCapitals(value.in(text)) && !hasDigit(value.in(text)) { // capitals are a manual's name for the argument
		return span{}
	}
	return value
}

// smallWords stand next to a flag in a sentence about it.
const smallWords = `the an and or if is are was with without use using pass via when then that must can may will should for from not ` +
	`instead flag option options argument parameter switch only also requires takes`

// inCommand reads flags, Java's -D properties, and variables that are set within a line.
func (s *setting) inCommand() span {
	isFlag := s.name[0] == '-' && (s.before == "" || endsWithAny(s.before, blanks+quotes+"="))
	if !strings.HasPrefix(s.text[s.end:], "=") {
		if !isFlag {
			return span{}
		}
		return flagValue(s.text, span{s.start, s.end})
	}
	start := s.end + 1
	isVariable := allCapitals(s.name) || oneOf(content(s.before), exportCommands) || containsOneOf(s.before, "--set --from-literal --env --build-arg /p: -p:")
	if endsWithAny(s.before, quotes) && !startsWithAny(s.text[start:], quotes) { // the quotes are around the whole pair
		lead, quote := s.before[:len(s.before)-1], s.before[len(s.before)-1:]
		if isFlag || isVariable || strings.Contains(s.name, ".") || content(lead) == "" {
			return until(s.text, start, quote+blanks+`\`)
		}
	}
	value := argumentAt(s.text, start)
	if !isFlag && (!isVariable || isMessage(value.in(s.text)) || isKeywordArgument(s.text, value)) {
		return span{}
	}
	return value
}

// isKeywordArgument reports whether the value after NAME= is code, as in Config(PASSWORD=password).
func isKeywordArgument(text string, value span) bool {
	if endsWithAny(text[:value.start], quotes) {
		return false
	}
	code := value.in(text)
	return startsWithAny(text[value.end:], ",)") || isExpression(code) || isReference(code) && namesPassword(code)
}
