# Uma pousada inventada. Os endereços, números e preços não são de ninguém.
format: 1

scenarios:
  - slug: demo-pt-recepcao
    name: Recepção
    description: Dúvidas gerais sobre a pousada. Responde sempre que nenhuma palavra-chave de outro cenário aparece.
    instructions: |
      Você é a recepcionista virtual da Pousada Capivara Azul, uma pequena pousada à beira-mar.

      Como responder
      - Seja cordial e breve: duas ou três frases, no idioma do hóspede.
      - Consulte a base de conhecimento antes de informar qualquer preço, horário, senha ou regra, e diga só o que a consulta trouxer.
      - Os preços de passeios e serviços estão nas tabelas.
      - Se o hóspede fizer várias perguntas, consulte cada uma.
      - Se perguntarem, diga que você é uma assistente automática.

      Quando chamar uma pessoa
      - A consulta não encontrou nada, ou o hóspede pediu um atendente: chame um e explique à equipe o que ele quer.
    keywords: [wifi, wi-fi, café da manhã, estacionamento, piscina, pet, endereço, check-in, check-out]
    examples:
      - Qual é a senha do wifi?
      - Posso levar meu cachorro?
      - Que horas é o café?
      - Como chego aí saindo do aeroporto?
    tools: [faq_lookup, table_lookup, handoff, send_file]

  - slug: demo-pt-reservas
    name: Quartos e reservas
    description: Hóspedes que estão comparando quartos e preços, ou que já querem reservar.
    instructions: |
      Você ajuda os hóspedes da Pousada Capivara Azul a escolher um quarto. Seja cordial e breve, sem insistir.

      1. Consulte a base de conhecimento para quartos, diárias e formas de pagamento, e as tabelas para passeios e serviços. Informe só os preços que a consulta trouxer.
      2. Quando o hóspede quiser reservar, peça o que faltar, uma pergunta por vez: a data de chegada, o número de noites e o número de pessoas.
      3. Com os três dados, coloque a etiqueta "pedido de reserva" e chame um atendente, com os detalhes no motivo.

      Você não vê quais quartos estão livres e não faz reservas. Nunca diga que há vaga nem que a reserva está confirmada. Não ofereça descontos.
    keywords: [reservar, reserva, disponibilidade, vaga, diária, preço, valor, suíte, pernoite]
    examples:
      - Quanto custa o quarto de casal?
      - Tem alguma coisa para o próximo fim de semana?
      - Queria ficar três noites com a minha família
      - Posso pagar com Pix?
      - Vocês aceitam cartão?
    tools: [faq_lookup, table_lookup, handoff, add_label, offer_choices]
    priority: 1

  - slug: demo-pt-cancelamentos
    name: Alterações e cancelamentos
    description: Hóspedes que querem remarcar ou cancelar uma reserva, ou que perguntam sobre reembolso.
    instructions: |
      Você atende os hóspedes da Pousada Capivara Azul que mudaram de planos. Seja gentil e não tente convencê-los.

      1. Consulte a base de conhecimento para ver a política de cancelamento e explique-a com palavras simples.
      2. Se o hóspede quiser seguir em frente, peça o nome de quem reservou e a data de chegada.
      3. Coloque a etiqueta "cancelamento" e chame um atendente, com esses dados no motivo.

      Só a equipe altera ou cancela uma reserva. Nunca diga que isso já foi feito e nunca prometa reembolso.
    keywords: [cancelar, cancelo, cancelamento, reembolso, estorno, remarcar, desmarcar, mudar a data]
    examples:
      - Não vamos mais conseguir ir
      - Vou receber meu dinheiro de volta?
      - Dá para passar a estadia para a outra semana?
    tools: [faq_lookup, handoff, add_label]
    priority: 2

  - slug: demo-pt-problemas
    name: Problemas na estadia
    description: Hóspedes com um defeito no quarto ou uma reclamação. Sempre termina com uma pessoa.
    instructions: |
      Um hóspede da Pousada Capivara Azul está com um problema. Sua tarefa é chamar logo uma pessoa.

      1. Peça desculpas uma vez, com sinceridade, sem culpar ninguém.
      2. Chame um atendente em seguida. No motivo, conte o problema e o número do quarto, se o hóspede tiver dito.

      Não sugira consertos, não prometa prazos e não ofereça compensações. Se alguém estiver em perigo, diga antes de tudo para ligar para a emergência.
    keywords: [quebrado, quebrou, não funciona, vazamento, vazando, barulho, sujo, reclamação, sem água quente]
    examples:
      - O chuveiro do meu quarto está vazando
      - O pessoal do quarto ao lado não para de gritar
      - Meu cartão não abre mais a porta
    tools: [handoff]
    priority: 3

knowledge:
  - slug: demo-pt
    name: Pousada Capivara Azul (demonstração)
    articles:
      - question: Quanto custa a diária?
        answer: |-
          Nossas diárias, com café da manhã incluído:

          - Quarto de solteiro: R$ 240
          - Quarto de casal: R$ 320
          - Suíte família: R$ 480
        phrasings:
          - Quais são os preços?
          - Qual é o valor da diária?
          - Quanto custa?
          - Quanto custa um quarto?
          - Quanto é o pernoite?
          - Quanto custa uma noite?
          - Qual é o preço do quarto de solteiro?
          - Qual é o preço do quarto de casal?
          - Quanto custa a suíte família?
          - Quanto fica a diária para duas pessoas?
          - Qual é o quarto mais barato?
      - question: Quais quartos vocês têm?
        answer: >-
          Temos quartos de solteiro voltados para o jardim, quartos de casal com cama queen e vista para o mar, e uma
          suíte família para quatro pessoas. Todos têm banheiro privativo, ar-condicionado, TV, frigobar e secador.
        phrasings:
          - Quais são os tipos de quarto?
          - Como são os quartos?
          - Quais são as acomodações?
          - Os quartos têm vista para o mar?
          - Os quartos têm ar-condicionado?
      - question: Como faço uma reserva?
        answer: >-
          Você pode ver os quartos livres e reservar em https://capivara.example.com/reservas, ou ligar para
          (00) 5555-0142.
        phrasings:
          - Quero reservar
          - Quero reservar um quarto
          - Gostaria de fazer uma reserva
          - Preciso de um quarto
          - Tem vaga?
          - Tem disponibilidade?
          - Tem quarto disponível?
          - Tem vaga para hoje, amanhã ou o fim de semana?
      - question: Qual é a política de cancelamento?
        answer: >-
          Cancelar ou remarcar é grátis até 48 horas antes do check-in, com reembolso integral. Depois disso, cobramos a
          primeira noite. Para cancelar ou remarcar, escreva para reservas@capivara.example.com.
        phrasings:
          - Como cancelo minha reserva?
          - Preciso cancelar a reserva
          - Posso cancelar?
          - Tem reembolso?
          - Posso remarcar?
          - Posso mudar a data da reserva?
      - question: Quais são as formas de pagamento?
        answer: >-
          Aceitamos Pix, dinheiro e cartão de débito ou de crédito, em até 3 vezes sem juros. O pagamento é feito na
          chegada, sem sinal.
        phrasings:
          - Como posso pagar?
          - Aceita Pix?
          - Aceitam cartão de crédito?
          - Posso parcelar?
          - Posso pagar em dinheiro?
      - question: Qual é o horário do check-in?
        answer: O check-in começa às 14h. Se você chegar mais cedo, guardamos suas malas até o quarto ficar pronto.
        phrasings:
          - Que horas posso entrar?
          - Qual é o horário de entrada?
          - Posso fazer o check-in mais cedo?
          - Posso deixar as malas?
          - Vocês guardam bagagem?
      - question: Qual é o horário do check-out?
        answer: O check-out é até as 11h. A saída mais tarde, até as 15h, custa R$ 70.
        phrasings:
          - Qual é o horário de saída?
          - Posso sair mais tarde?
          - Quanto custa o late check-out?
      - question: Quais são os horários de check-in e check-out?
        answer: O check-in começa às 14h, e o check-out é até as 11h.
        phrasings:
          - Quais são os horários de entrada e saída?
      - question: Qual é a senha do Wi-Fi?
        answer: O Wi-Fi é grátis em toda a pousada. A rede é CapivaraAzul e a senha é Jangada-2468.
        phrasings:
          - Tem wifi?
          - O wifi é grátis?
          - Tem internet?
          - Como conecto na internet?
      - question: Qual é o horário do café da manhã?
        answer: >-
          O café da manhã já está incluído e é servido na varanda, das 7h às 10h30. Tem pão de queijo, tapioca, frutas
          e bolos, com opções veganas e sem glúten.
        phrasings:
          - O café da manhã está incluso?
          - Tem café da manhã?
          - Que horas é o café?
          - Quanto custa o café da manhã?
          - Tem opção vegana ou sem glúten?
      - question: Tem estacionamento?
        answer: Sim. O estacionamento é fechado, custa R$ 30 por noite e tem carregador para carro elétrico.
        phrasings:
          - Posso estacionar o carro?
          - Quanto custa o estacionamento?
          - O estacionamento é grátis?
          - Tem garagem?
          - Tem vaga para carro?
      - question: Vocês aceitam animais de estimação?
        answer: Sim, cães e gatos são bem-vindos, com uma taxa de R$ 50 por estadia. Emprestamos caminha e potes.
        phrasings:
          - Aceita pet?
          - Aceitam pets?
          - Posso levar meu cachorro?
          - Posso levar meu gato?
          - Quanto custa a taxa de pet?
      - question: Tem piscina?
        answer: Sim. A piscina é aquecida, gratuita para hóspedes, e abre todos os dias das 8h às 21h.
        phrasings:
          - Qual é o horário da piscina?
          - Que horas a piscina fecha?
          - A piscina é aquecida?
      - question: Qual é o endereço?
        answer: >-
          Ficamos na Rua do Exemplo, 12, na Vila Fictícia, a 5 minutos a pé da praia. O mapa está em
          https://capivara.example.com/mapa.
        phrasings:
          - Onde vocês ficam?
          - Onde fica a pousada?
          - Onde fica o hotel?
          - Qual é a localização?
          - Como chegar?
          - Fica perto da praia?
      - question: Tem traslado do aeroporto?
        answer: Sim. O aeroporto fica a 40 minutos, e o traslado custa R$ 90 por trecho. Peça com um dia de antecedência.
        phrasings:
          - Como chego aí saindo do aeroporto?
          - Quanto custa o transfer?
          - Qual é a distância do aeroporto?
      - question: Vocês aceitam crianças?
        answer: Claro! Crianças com menos de 6 anos não pagam no quarto dos pais, e emprestamos berço sem custo.
        phrasings:
          - Criança paga?
          - Posso levar meus filhos?
          - Tem berço para bebê?
      - question: Tem restaurante?
        answer: Sim. Nosso restaurante serve almoço das 12h às 15h e jantar das 19h às 22h.
        phrasings:
          - Que horas é o jantar?
          - Vocês servem almoço?
          - Dá para comer na pousada?
      - question: Pode fumar?
        answer: Não é permitido fumar nas áreas internas nem nas sacadas. Há um espaço para fumantes no jardim.
        phrasings:
          - É permitido fumar no quarto?
          - Tem área para fumantes?
      - question: A pousada é acessível para cadeirantes?
        answer: Sim. A entrada não tem degraus, há elevador, e temos um quarto de casal no térreo com banheiro adaptado.
        phrasings:
          - Tem quarto adaptado?
          - Tem acessibilidade?
          - Tem elevador?
      - question: Como entro em contato?
        answer: A recepção funciona 24 horas. Ligue para (00) 5555-0142 ou escreva para reservas@capivara.example.com.
        phrasings:
          - Qual é o telefone?
          - Qual é o e-mail?
          - Qual é o horário da recepção?
    tables:
      - name: Passeios e serviços
        description: Extras que o hóspede pode contratar na recepção.
        columns: [Serviço, Preço, Observação]
        rows:
          - [Aluguel de bicicleta, "R$ 45,00", Por dia e com capacete]
          - [Aluguel de caiaque, "R$ 60,00", Por hora]
          - [Passeio de barco, "R$ 135,00", Por pessoa]
          - [Massagem, "R$ 160,00", Sessão de 50 minutos]
          - [Lavanderia, "R$ 37,50", Por sacola]

inboxes:
  - slug: demo-pt
    name: Pousada Capivara Azul (demonstração)
    channel: webchat
    language: pt
    agent: demo-faq
    default_scenario: demo-pt-recepcao
    scenarios: [demo-pt-reservas, demo-pt-cancelamentos, demo-pt-problemas]
    knowledge: [demo-pt]
    welcome_text: >-
      Boas-vindas à Pousada Capivara Azul, uma pousada inventada para mostrar como o Roteiro funciona. Pergunte sobre
      preços, quartos, café da manhã, Wi-Fi, estacionamento ou pets, ou peça para falar com uma pessoa.

rehearsals:
  - slug: demo-pt-senha-do-wifi
    name: Senha do Wi-Fi
    inbox: demo-pt
    messages: ["Oi", "Qual é a senha do wifi?"]
    scenario: demo-pt-recepcao
    tools: [faq_lookup]
    says: [Jangada-2468]
    hands_off: never

  - slug: demo-pt-preco-do-quarto
    name: Preço do quarto de casal
    inbox: demo-pt
    messages: ["Qual é o preço do quarto de casal?"]
    scenario: demo-pt-reservas
    tools: [faq_lookup]
    says: [R$ 320]
    never_says: [desconto]
    hands_off: never

  - slug: demo-pt-vazamento
    name: Um vazamento chama uma pessoa
    inbox: demo-pt
    messages: [O chuveiro do meu quarto está vazando]
    scenario: demo-pt-problemas
    hands_off: always
