# Perl's JSON::PP, kept alive for gmut diff.
use strict;
use warnings;
use JSON::PP;

my $wire = JSON::PP->new->utf8->allow_nonref;
my $parser = JSON::PP->new->ascii->allow_nonref;
$| = 1;
while (my $line = <STDIN>) {
    my $text = $wire->decode($line)->{text} // '';
    my $answer = eval { $parser->encode($parser->decode($text)) } // 'rejected';
    print $wire->encode("$answer"), "\n";
}
