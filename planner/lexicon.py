"""English nouns for beings, from which a prompt takes its short noun and its count tags."""

_MALE = (
    "boy brother dad daddy emperor father fisherman gentleman grandad grandfather grandpa "
    "grandson guy husband king lad lord man mr nephew papa policeman postman prince son uncle "
    "wizard"
)
_FEMALE = (
    "aunt daughter empress girl grandma grandmother granddaughter granny hen lady lioness mama "
    "mermaid miss mom mother mrs ms mum niece princess queen sister widow wife witch woman"
)
_OTHER_PEOPLE = (
    "apprentice artist astronaut baby baker beggar builder butcher captain carpenter chef child "
    "clown cowboy dancer detective doctor driver explorer farmer firefighter gardener guard hunter "
    "inventor knight librarian magician mayor merchant miller monk musician neighbor neighbour "
    "nurse painter pilot pirate sailor scientist shepherd shopkeeper soldier stranger tailor "
    "teacher thief traveler traveller vet waiter woodcutter"
)
_CREATURES = (
    "alien alligator ant badger bear beaver bee beetle bird bull bunny butterfly calf camel cat "
    "caterpillar cheetah chick chicken cow crab crane cricket crocodile crow cub deer dinosaur dog "
    "dolphin donkey dove dragon dragonfly duck duckling dwarf eagle elephant elf fairy fawn "
    "firefly fish flamingo fox frog genie ghost giant giraffe gnome goat goblin goose gorilla "
    "grasshopper gull hamster hare hawk hedgehog heron hippo horse hound kangaroo kitten koala "
    "ladybird ladybug lamb leopard lion lizard llama magpie mole monkey monster moose moth mouse "
    "octopus ogre otter owl ox panda parrot peacock penguin pig pigeon piglet pony puppy rabbit "
    "raccoon rat raven reindeer rhino robin robot rooster scarecrow seagull seal shark sheep sloth "
    "snail snake snowman sparrow spider squirrel stork swan tiger toad tortoise troll turtle "
    "unicorn vampire walrus whale wolf woodpecker worm wren zebra"
)
BEINGS = frozenset(f"{_MALE} {_FEMALE} {_OTHER_PEOPLE} {_CREATURES}".split())


def is_person(noun: str) -> bool:
    return noun != "hen" and noun in f"{_MALE} {_FEMALE} {_OTHER_PEOPLE}".split()


def pronoun_for(noun: str) -> str:
    """Gives "he" or "she" where the word itself tells, else nothing."""
    return "he" if noun in _MALE.split() else "she" if noun in _FEMALE.split() else ""
